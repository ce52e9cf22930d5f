package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// broker does for a program under Landlock what the policy allows and Landlock cannot say: changes
// in a folder that also holds something frozen, and connections to the program's own listeners.
// It acts on its own copy of each argument, and whatever it passes back, Landlock still judges.
type broker struct {
	Policy
	rules     []Rule
	calls     map[uint32]fileCall
	questions int
	ports     sync.Map // that the program listens on
}

// question and reply are the kernel's seccomp_notif and seccomp_notif_resp.
type question struct {
	id        uint64
	thread, _ uint32
	number, _ uint32
	_         uint64
	args      [6]uint64

	result int64 // of the call, if the broker makes it
}

type reply struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

var errPassBack = errors.New("the program makes the call itself")

func runBroker(policy string, argv []string) (int, error) {
	b := &broker{calls: fileCalls()}
	if err := json.Unmarshal([]byte(policy), &b.Policy); err != nil {
		return 0, err
	}
	b.rules = b.Rules()
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Yama lets it read only its descendants' memory
	env := os.Environ()
	if !b.Network && b.Level != "" { // a Box has no level, and no use for a proxy
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return 0, err
		}
		b.ports.Store(listener.Addr().(*net.TCPAddr).Port, true)
		env = withProxy(env, listener)
		go serveProxy(listener, b.Hosts)
	}
	cmd, files, err := startAndReceive(append(helper("restrict", policy), argv...), env)
	if err != nil {
		return 0, err
	}
	unix.Umask(0) // the program's own applies
	for _, b.questions = range files {
		go b.serve()
	}
	return exitCode(cmd), nil
}

func (b *broker) control(request uintptr, data unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.questions), request, uintptr(data))
	return failure(errno)
}

func (b *broker) serve() {
	for {
		q := new(question)
		if err := b.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(q)); err == nil {
			go b.answer(q) // a pipe or a connection may take a while
		} else if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
			return
		}
	}
}

func (b *broker) answer(q *question) {
	var err error
	if call, ok := b.calls[q.number]; ok {
		err = b.file(q, call)
	} else {
		err = b.socket(q)
	}
	r := reply{id: q.id, value: q.result}
	switch errno, isErrno := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, errPassBack):
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		r.errno = -int32(errno)
	case err != nil:
		r.errno = -int32(unix.EPERM)
	}
	_ = b.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // it may have been killed meanwhile
}

// read copies from the program's memory, as far as that is mapped.
func (q *question) read(arg, size int) []byte {
	data := make([]byte, size)
	memory, err := unix.Open(q.proc("mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(memory)
	n, _ := unix.Pread(memory, data, int64(q.args[arg]))
	return data[:max(n, 0)]
}

func (q *question) text(arg int) string {
	text, _, _ := bytes.Cut(q.read(arg, unix.PathMax), []byte{0})
	return string(text)
}

func (q *question) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", q.thread, name) }

// status reads a number about the asking thread.
func (q *question) status(field string, base int) int {
	data, _ := os.ReadFile(q.proc("status"))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":\t")
	line, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.ParseInt(line, base, 32)
	return int(n)
}

// path is a way for the broker to the file that the program names.
func (q *question) path(folder, name int) string {
	start := q.proc("cwd")
	if folder != none && int32(q.args[folder]) != unix.AT_FDCWD {
		start = q.proc(fmt.Sprint("fd/", int32(q.args[folder])))
	}
	if name == none || q.args[name] == 0 {
		return start
	}
	text := q.text(name)
	if rest, own := strings.CutPrefix(text, "/proc/self/"); own {
		return q.proc(rest)
	} else if filepath.IsAbs(text) || text == "" {
		return text
	}
	return start + "/" + text
}

// hold keeps hold of a file, and tells where it really is.
func hold(path string) (file *os.File, actual string, err error) {
	if file, err = os.OpenFile(path, unix.O_PATH, 0); err == nil {
		actual, err = os.Readlink(through(file))
	}
	return file, actual, err
}

func through(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
