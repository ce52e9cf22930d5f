package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// entry is a name in a folder that the broker holds open, so that no link can lead it elsewhere.
type entry struct {
	folder *os.File
	name   string
	path   string
}

func (e entry) at() int { return int(e.folder.Fd()) }

func find(path string) (entry, error) {
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" || name == "." || name == ".." {
		return entry{}, errPassBack
	}
	folder, actual, err := hold(parent)
	if err != nil {
		return entry{}, errPassBack
	}
	return entry{folder, name, filepath.Join(actual, name)}, nil
}

// judge is nil if the broker may change the entry. What a rule names, or lies on the way to, stays in place.
func (b *broker) judge(e entry, moves bool) error {
	switch mode := modeOf(b.rules, e.path); {
	case mode != Write:
		return errPassBack
	case moves && slices.ContainsFunc(b.rules, func(rule Rule) bool { return Inside(rule.Path, e.path) }):
		return unix.EBUSY
	default:
		return nil
	}
}

func (b *broker) file(q *question, call fileCall) error {
	number := func(arg int) int {
		if arg == none {
			return 0
		}
		return int(int32(q.args[arg]))
	}
	flags, mode := number(call.flags), uint32(number(call.mode))&0o1777
	switch call.do {
	case doChmod:
		return b.chmod(q.path(call.folder, call.name), mode)
	case doTouch:
		return b.touch(q.path(call.folder, call.name), flags)
	}
	e, err := find(q.path(call.folder, call.name))
	if err != nil {
		return err
	}
	defer e.folder.Close()
	if err := b.judge(e, call.do != doOpen && call.do != doMkdir); err != nil {
		return err
	}
	switch call.do {
	case doOpen:
		if call.flags == none {
			flags = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
		}
		return b.open(q, e, flags, mode&^uint32(q.status("Umask", 8)))
	case doMkdir:
		return unix.Mkdirat(e.at(), e.name, mode&^uint32(q.status("Umask", 8)))
	case doUnlink:
		return unix.Unlinkat(e.at(), e.name, flags)
	case doRmdir:
		return unix.Unlinkat(e.at(), e.name, unix.AT_REMOVEDIR)
	case doSymlink:
		return unix.Symlinkat(q.text(call.from), e.at(), e.name)
	}
	from, err := find(q.path(call.fromFolder, call.from))
	if err != nil {
		return err
	}
	defer from.folder.Close()
	if err := b.judge(from, true); err != nil {
		return err
	}
	if call.do == doLink {
		return unix.Linkat(from.at(), from.name, e.at(), e.name, 0)
	}
	return unix.Renameat2(from.at(), from.name, e.at(), e.name, uint(flags))
}

// open hands the program the file as the result of its call.
func (b *broker) open(q *question, e entry, flags int, mode uint32) error {
	// The program follows a link itself, and waits for a pipe itself.
	if info := new(unix.Stat_t); unix.Fstatat(e.at(), e.name, info, unix.AT_SYMLINK_NOFOLLOW) == nil && info.Mode&unix.S_IFMT != unix.S_IFREG {
		return errPassBack
	}
	fd, err := unix.Openat(e.at(), e.name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	gift := struct {
		id                       uint64
		flags, fd, as, fileFlags uint32
	}{id: q.id, fd: uint32(fd), fileFlags: uint32(flags & unix.O_CLOEXEC)}
	added, errno := uintptr(0), unix.EINTR
	for errno == unix.EINTR {
		added, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(b.questions), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&gift)))
	}
	if errno != 0 {
		return errno
	}
	q.result = int64(added)
	return nil
}

// chmod is never passed back, since Landlock does not judge it.
func (b *broker) chmod(path string, mode uint32) error {
	file, actual, err := hold(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if modeOf(b.rules, actual) != Write && !Inside(actual, "/dev/shm") {
		return unix.EPERM
	}
	return unix.Chmod(through(file), mode)
}

// touch only looks before it passes the call back: a race would win no more than a file's dates.
func (b *broker) touch(path string, flags int) error {
	file, actual, err := hold(path)
	if err == nil {
		defer file.Close()
	}
	if err == nil && flags&unix.AT_SYMLINK_NOFOLLOW == 0 && modeOf(b.rules, actual) != Write && !Inside(actual, "/dev") {
		return unix.EPERM
	}
	return errPassBack
}
