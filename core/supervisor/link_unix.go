//go:build unix

package supervisor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	lockDescriptor = 3
	wakeSignal     = syscall.SIGUSR2 // WebKit takes SIGUSR1 in the desktop build
)

var fullErrors = []error{syscall.ENOSPC, syscall.EDQUOT}

// acquire takes the round's lock, waiting for any supervisor that holds it. The lock belongs
// to the open file, so it lasts until every process that shares it has closed it or died.
func acquire(ctx context.Context, dir string) (*os.File, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	lock, err := os.OpenFile(filepath.Join(dir, lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	fd := int(lock.Fd())
	if syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return lock, nil
	}
	taken := make(chan error)
	go func() {
		err := error(syscall.EINTR)
		for errors.Is(err, syscall.EINTR) {
			err = syscall.Flock(fd, syscall.LOCK_EX)
		}
		select {
		case taken <- err:
		case <-ctx.Done():
			_ = lock.Close()
		}
	}()
	select {
	case err := <-taken:
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		return lock, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// startDetached starts the supervisor in a session of its own, out of reach of the app's terminal.
// Its input is a socket, which can carry a lock.
func startDetached(cmd *exec.Cmd, _ *os.File) (input *os.File, err error) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	input, theirs := os.NewFile(uintptr(pair[0]), "input"), os.NewFile(uintptr(pair[1]), "input")
	defer func() { _ = theirs.Close() }()
	cmd.Stdin, cmd.ExtraFiles = theirs, []*os.File{theirs} // the second keeps the lock's place
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err = cmd.Start(); err != nil {
		_ = input.Close()
	}
	return input, err
}

// handOver sends the lock with the first byte. On its way it stays held, as by a process.
func handOver(input, lock *os.File, handover []byte) error {
	sent, err := 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		sent, err = syscall.SendmsgN(int(input.Fd()), handover, syscall.UnixRights(int(lock.Fd())), nil, 0)
	}
	if err == nil && sent < len(handover) {
		_, err = input.Write(handover[sent:])
	}
	return err
}

// takeLock waits for a handover, puts its lock in lockDescriptor, and gives the rest to read. If the
// input is no socket, the lock is there from the start.
func takeLock(process) (input io.Reader, unlock func()) {
	var first [1]byte
	control := make([]byte, syscall.CmsgSpace(4))
	n, size, err := 0, 0, error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		n, size, _, _, err = syscall.Recvmsg(syscall.Stdin, first[:], control, 0)
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:max(size, 0)]); len(messages) == 1 {
		locks, _ := syscall.ParseUnixRights(&messages[0])
		for _, lock := range locks {
			replaceLock(lock)
			_ = syscall.Close(lock)
		}
	}
	return io.MultiReader(bytes.NewReader(first[:max(n, 0)]), os.Stdin), sync.OnceFunc(func() {
		_ = syscall.Flock(lockDescriptor, syscall.LOCK_UN)
		replaceLock(syscall.Stdin)
	})
}

func replaceLock(fd int) {
	_ = unix.Dup2(fd, lockDescriptor) // both are open
	syscall.CloseOnExec(lockDescriptor)
}

// closeInherited keeps the lock from the job, and closes whatever else leaked from the app.
// What this process opened itself is marked close-on-exec, and what it inherited is not.
func closeInherited() {
	syscall.CloseOnExec(lockDescriptor)
	for _, fd := range numbersIn("/dev/fd") {
		if fd <= lockDescriptor {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = syscall.Close(fd)
		}
	}
}

// numbersIn lists the names in a folder that are numbers.
func numbersIn(dir string) []int {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(-1)
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// restoreSignals keeps the job from inheriting an "ignore" that the app got from nohup or
// a shell's "&". A signal that is caught here is back to its default there.
func restoreSignals() {
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

// listen delivers the first request, after which the supervisor takes no other round. SIGPIPE
// is caught so that reporting to a dead app is a mere error.
func listen(process) <-chan request {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, wakeSignal, syscall.SIGTERM, syscall.SIGPIPE)
	requests := make(chan request, 1)
	go func() {
		for sig := range signals {
			switch sig {
			case syscall.SIGPIPE:
				continue
			case wakeSignal:
				requests <- stopRequest
			default:
				requests <- shutdown
			}
			return
		}
	}()
	return requests
}

func wake(supervisor process) bool { return supervisor.signal(wakeSignal) }

// awake reads a clock that stands still while the machine sleeps.
func awake() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(awakeClock, &now)
	return time.Duration(now.Nano())
}

// sleep is exact, where time.Sleep may take a millisecond more.
func sleep(d time.Duration) {
	for until := time.Now().Add(d); d > 0; d = time.Until(until) {
		left := unix.NsecToTimeval(d.Nanoseconds())
		_, _ = unix.Select(0, nil, nil, nil, &left) // a signal may cut it short
	}
}
