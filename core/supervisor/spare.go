package supervisor

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// spareLife is how long a spare waits for a round.
const spareLife = 2 * time.Second

// Launcher runs rounds.
type Launcher struct {
	// OnFull, if set, is called when a round begins to wait for room on a disk.
	OnFull func()

	program string   // the errand binary
	waiting sync.Map // why each such round waits, by its folder

	mu    sync.Mutex
	spare *spare
}

// NewLauncher gives a launcher whose supervisors are the given program.
func NewLauncher(program string) *Launcher { return &Launcher{program: program} }

// spare is a supervisor that has booted and has no round yet. It holds the lock of a folder
// of its own, and exits once its input is closed, as it also is when the app dies.
type spare struct {
	*launched
	dir    string
	expiry *time.Timer
}

// Warm boots a supervisor for a round that is about to be due. Booting is most of what
// would make a timed start late. If it fails, the round just starts its own.
func (l *Launcher) Warm(dir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Windows cannot rename the lock while it is open.
	if l.spare != nil || runtime.GOOS == "windows" || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	_ = os.Remove(filepath.Join(dir, lockFile)) // an earlier spare may not have let go yet
	lock, err := acquire(context.Background(), dir)
	if err != nil {
		return
	}
	defer func() { _ = lock.Close() }()
	if started, err := startSupervisor(l.program, dir, lock); err == nil {
		l.spare = &spare{started, dir, time.AfterFunc(spareLife, l.Close)}
	}
}

// takeSpare gives the spare a round whose lock the caller holds, or gives nil. The spare's
// lock takes the place of the round's, so that file is never unlocked in between.
func (l *Launcher) takeSpare(dir string) *launched {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.spare
	if s == nil || os.Rename(filepath.Join(s.dir, lockFile), filepath.Join(dir, lockFile)) != nil {
		return nil
	}
	s.expiry.Stop()
	l.spare = nil
	return s.launched
}

// Close ends the spare, if there is one. Rounds are not affected.
func (l *Launcher) Close() {
	l.mu.Lock()
	s := l.spare
	l.spare = nil
	l.mu.Unlock()
	if s != nil {
		s.expiry.Stop()
		s.dismiss()
	}
}
