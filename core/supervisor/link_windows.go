package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// lockVariable tells the supervisor which inherited handle is the lock.
const lockVariable = "ERRAND_LOCK_HANDLE"

var fullErrors = []error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}

// BootID is unknown here, so the start marker is flushed instead.
func BootID() string { return "" }

// acquire takes the round's lock, waiting for any supervisor that holds it. The lock is the
// file's one handle that may write, which unlike a range lock can be inherited.
func acquire(ctx context.Context, dir string) (*os.File, error) {
	path := filepath.Join(dir, lockFile)
	name, err := windows.UTF16PtrFromString(path)
	for err == nil && ctx.Err() == nil {
		var lock windows.Handle
		lock, err = windows.CreateFile(name, windows.GENERIC_WRITE, windows.FILE_SHARE_READ, nil, windows.OPEN_ALWAYS, 0, 0)
		if err == nil {
			return os.NewFile(uintptr(lock), path), nil
		}
		if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			marker, _ := readStarted(dir)
			marker.Supervisor.awaitUnlock(ctx)
			time.Sleep(10 * time.Millisecond) // the marker may not be written yet
			err = nil
		}
	}
	return nil, errors.Join(err, ctx.Err())
}

// awaitUnlock returns when the supervisor p has let go of its round or died.
func (p process) awaitUnlock(ctx context.Context) {
	handle, ok := p.open(windows.SYNCHRONIZE)
	if !ok {
		return
	}
	unlocked := p.event("unlocked")
	cancelled, _ := windows.CreateEvent(nil, 1, 0, nil)
	stop := context.AfterFunc(ctx, func() { _ = windows.SetEvent(cancelled) })
	handles := []windows.Handle{handle, unlocked, cancelled}
	_, _ = windows.WaitForMultipleObjects(handles, false, windows.INFINITE)
	if !stop() {
		handles = handles[:2] // the other goroutine may still be using it
	}
	for _, h := range handles {
		_ = windows.CloseHandle(h)
	}
}

// event creates or opens one of the supervisor p's named events. They are global, so that
// an app in another session reaches them.
func (p process) event(name string) windows.Handle {
	event, _ := windows.CreateEvent(nil, 1, 0, windows.StringToUTF16Ptr(fmt.Sprintf(`Global\errand-%d-%d-%s`, p.PID, p.Start, name)))
	return event
}

// open gives a handle to p, unless its id has passed to another process.
func (p process) open(access uint32) (windows.Handle, bool) {
	handle, err := windows.OpenProcess(access|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(p.PID))
	if err != nil {
		return 0, false
	}
	if startOf(handle) != p.Start {
		_ = windows.CloseHandle(handle)
		return 0, false
	}
	return handle, true
}

func (p process) alive() bool {
	handle, ok := p.open(windows.SYNCHRONIZE)
	if !ok {
		return false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	state, _ := windows.WaitForSingleObject(handle, 0)
	return state != windows.WAIT_OBJECT_0
}

// identify names the process that has this id now. Start is zero if there is none.
func identify(pid int) process {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return process{PID: pid}
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	return process{pid, startOf(handle)}
}

func startOf(handle windows.Handle) uint64 {
	var created, unused windows.Filetime
	_ = windows.GetProcessTimes(handle, &created, &unused, &unused, &unused)
	return uint64(created.HighDateTime)<<32 | uint64(created.LowDateTime)
}

// startDetached gives the supervisor its round's lock and a hidden console of its own, and frees it
// from the app's Job Object where that allows it.
func startDetached(cmd *exec.Cmd, lock *os.File) (input *os.File, err error) {
	handle := windows.Handle(lock.Fd())
	if err := windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
		return nil, err
	}
	theirs, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.Stdin = theirs
	flags := uint32(windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP)
	var limits windows.JOBOBJECT_BASIC_LIMIT_INFORMATION
	if queryJob(0, windows.JobObjectBasicLimitInformation, &limits) == nil && limits.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		flags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d", lockVariable, handle))
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: flags, AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(handle)}}
	if err = cmd.Start(); err != nil {
		_ = input.Close()
	}
	return input, err
}

func handOver(input, _ *os.File, handover []byte) error {
	_, err := input.Write(handover)
	return err
}

// closeInherited need not keep the lock from the job: Go passes on only the handles it is told to.
func closeInherited() {}

func takeLock(self process) (input io.Reader, unlock func()) {
	unlocked := self.event("unlocked")
	return os.Stdin, sync.OnceFunc(func() {
		if handle, err := strconv.ParseUint(os.Getenv(lockVariable), 10, 64); err == nil {
			_ = windows.CloseHandle(windows.Handle(handle))
		}
		_ = windows.SetEvent(unlocked)
	})
}

// listen delivers requests. Ctrl+Break is caught and dropped, since it is meant for the job.
func listen(self process) <-chan request {
	requests := make(chan request, 2)
	stop := self.event("stop")
	go func() {
		if _, err := windows.WaitForSingleObject(stop, windows.INFINITE); err == nil {
			requests <- stopRequest
		}
	}()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM) // logout and shutdown
	go func() {
		<-ending
		requests <- shutdown
	}()
	return requests
}

func wake(supervisor process) bool {
	if identify(supervisor.PID) != supervisor || supervisor.PID == 0 {
		return false
	}
	stop := supervisor.event("stop")
	defer func() { _ = windows.CloseHandle(stop) }()
	return windows.SetEvent(stop) == nil
}

var kernel32 = sync.OnceValue(func() *windows.LazyDLL { return windows.NewLazySystemDLL("kernel32.dll") })

var unbiasedTime = sync.OnceValue(func() *windows.LazyProc { return kernel32().NewProc("QueryUnbiasedInterruptTime") })

// awake reads a clock that stands still while the machine sleeps.
func awake() time.Duration {
	var ticks int64
	_, _, _ = unbiasedTime().Call(uintptr(unsafe.Pointer(&ticks)))
	return time.Duration(ticks) * 100
}

func sleep(d time.Duration) { time.Sleep(d) }
