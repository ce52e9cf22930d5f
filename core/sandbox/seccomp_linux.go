package sandbox

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// installFilter closes what Landlock leaves open, and gives the file on which the broker is asked.
// Without the network the only sockets are TCP and local ones, and the broker makes every connection.
func installFilter(network bool) (int, error) {
	const (
		allow  = unix.SECCOMP_RET_ALLOW
		ask    = unix.SECCOMP_RET_USER_NOTIF
		refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
		absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	type code = []unix.SockFilter
	load := func(offset uint32) code { return code{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}} }
	arg := func(n int) code { return load(16 + 8*uint32(n)) }
	answer := func(k uint32) code { return code{{Code: unix.BPF_RET | unix.BPF_K, K: k}} }
	when := func(test uint16, k uint32, then ...code) code {
		body := slices.Concat(then...)
		return append(code{{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
	}
	is := func(k uint32, then ...code) code { return when(unix.BPF_JEQ, k, then...) }
	kind := append(arg(1), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xf})
	// A local datagram socket can send to any other without connecting.
	local := slices.Concat(kind, is(unix.SOCK_STREAM, answer(allow)), is(unix.SOCK_SEQPACKET, answer(allow)), answer(refuse))
	internet := answer(allow)
	if !network {
		tcp := slices.Concat(arg(2), is(0, answer(allow)), is(unix.IPPROTO_TCP, answer(allow)), answer(refuse))
		internet = slices.Concat(kind, is(unix.SOCK_STREAM, tcp), answer(refuse))
	}
	noFastOpen := func(flags int) code { // which would connect unasked
		return slices.Concat(arg(flags), when(unix.BPF_JSET, unix.MSG_FASTOPEN, answer(refuse)), answer(allow))
	}
	calls := slices.Concat(
		load(0), when(unix.BPF_JGE, 0x40000000, answer(absent)), // the x32 numbers
		is(unix.SYS_SOCKET, arg(0), is(unix.AF_UNIX, local), is(unix.AF_INET, internet), is(unix.AF_INET6, internet), is(unix.AF_NETLINK, answer(allow)), answer(refuse)),
		is(unix.SYS_SOCKETPAIR, local), is(unix.SYS_CONNECT, answer(ask)), is(unix.SYS_LISTEN, answer(ask)),
		is(unix.SYS_SENDTO, noFastOpen(3)), is(unix.SYS_SENDMSG, noFastOpen(2)), is(unix.SYS_SENDMMSG, noFastOpen(3)),
		is(unix.SYS_IOCTL, arg(1), is(unix.TIOCSTI, answer(refuse)), answer(allow)),
	)
	for _, number := range []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_REQUEST_KEY, unix.SYS_ADD_KEY, unix.SYS_OPENAT2, unix.SYS_FCHMODAT2} {
		calls = append(calls, is(number, answer(absent))...)
	}
	for _, number := range []uint32{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT} { // an access list is one
		calls = append(calls, is(number, answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOTSUP)))...)
	}
	for number, call := range fileCalls() {
		if call.do == doOpen && call.flags != none {
			calls = append(calls, is(number, arg(call.flags), when(unix.BPF_JSET, unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT, answer(ask)), answer(allow))...)
		} else {
			calls = append(calls, is(number, answer(ask))...)
		}
	}
	foreign := code{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}}
	filter := slices.Concat(load(4), foreign, answer(absent), calls, answer(allow))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// A call that the broker has taken up must not be interrupted, or it would be made twice.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	return int(fd), failure(errno)
}

// action is what a system call does to a file.
type action int

const (
	doOpen action = iota
	doMkdir
	doUnlink
	doRmdir
	doRename
	doLink
	doSymlink
	doChmod
	doTouch
)

// fileCall says which of a call's arguments hold what. from is the first file of two, or a link's text.
type fileCall struct {
	do                                          action
	folder, name, fromFolder, from, flags, mode int
}

const none = -1

func fileCalls() map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_OPENAT:    {doOpen, 0, 1, none, none, 2, 3},
		unix.SYS_MKDIRAT:   {doMkdir, 0, 1, none, none, none, 2},
		unix.SYS_UNLINKAT:  {doUnlink, 0, 1, none, none, 2, none},
		unix.SYS_RENAMEAT2: {doRename, 2, 3, 0, 1, 4, none},
		unix.SYS_LINKAT:    {doLink, 2, 3, 0, 1, 4, none},
		unix.SYS_SYMLINKAT: {doSymlink, 1, 2, none, 0, none, none},
		unix.SYS_FCHMODAT:  {doChmod, 0, 1, none, none, none, 2},
		unix.SYS_FCHMOD:    {doChmod, 0, none, none, none, none, 1},
		unix.SYS_UTIMENSAT: {doTouch, 0, 1, none, none, 3, none},
	}
	maps.Copy(calls, olderCalls)
	return calls
}
