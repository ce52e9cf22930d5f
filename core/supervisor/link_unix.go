//go:build unix

package supervisor

import (
	"context"
	"errors"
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
func startDetached(cmd *exec.Cmd, lock *os.File) error {
	cmd.ExtraFiles = []*os.File{lock}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// inheritLock keeps the lock from the job, and closes whatever else leaked from the app.
// What this process opened itself is marked close-on-exec, and what it inherited is not.
func inheritLock(process) (unlock func()) {
	syscall.CloseOnExec(lockDescriptor)
	for _, fd := range numbersIn("/dev/fd") {
		if fd <= lockDescriptor {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = syscall.Close(fd)
		}
	}
	return sync.OnceFunc(func() { _ = syscall.Flock(lockDescriptor, syscall.LOCK_UN) })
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

// listen delivers the first request; until it is called, Go drops the wake signal. SIGPIPE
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
