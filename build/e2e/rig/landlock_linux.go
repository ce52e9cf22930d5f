package rig

import (
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// WithoutLandlock calls start so that the programs that it starts find a kernel without Landlock.
func WithoutLandlock(t testing.TB, start func()) {
	t.Helper()
	done := make(chan struct{})
	go func() {
		defer func() { select {} }() // the thread must stay: a program that any test started from it may be tied to it
		defer close(done)
		runtime.LockOSThread() // never unlocked, so nothing else runs under the filter
		filter := []unix.SockFilter{
			{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
			{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
			{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		}
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); err != nil || errno != 0 {
			t.Errorf("the filter was refused: %v, %v", err, errno)
			return
		}
		start()
	}()
	if <-done; t.Failed() {
		t.FailNow()
	}
}
