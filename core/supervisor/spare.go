package supervisor

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// spareLife is how long a spare waits for a round.
	spareLife  = 5 * time.Second
	mostSpares = 4
)

// Launcher runs rounds.
type Launcher struct {
	// OnFull, if set, is called when a round begins to wait for room on a disk.
	OnFull func()
	// Label is what ps shows for a supervisor that may see several rounds, in place of a round's folder.
	Label string

	program string   // the errand binary
	waiting sync.Map // why each such round waits, by its folder

	mu     sync.Mutex
	spares []spare
	closed bool
}

// NewLauncher gives a launcher whose supervisors are the given program.
func NewLauncher(program string) *Launcher { return &Launcher{program: program} }

// spare is a supervisor that has booted and has no round. Booting is most of what a start costs.
// It exits once its input is closed, as it also is when the app dies.
type spare struct {
	*launched
	expiry *time.Timer
}

// Warm has a spare ready for a round that is about to be due. If it fails, the round just starts its own.
func (l *Launcher) Warm() {
	if runtime.GOOS == "windows" { // there a supervisor gets its round's lock at its start
		return
	}
	supervisor := l.takeSpare()
	if supervisor == nil {
		supervisor, _ = l.boot(l.Label, nil)
	}
	if supervisor != nil {
		l.keep(supervisor)
	}
}

func (l *Launcher) keep(supervisor *launched) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.spares) >= mostSpares {
		go supervisor.dismiss()
		return
	}
	l.spares = append(l.spares, spare{supervisor, time.AfterFunc(spareLife, func() { l.expire(supervisor) })})
}

func (l *Launcher) expire(supervisor *launched) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.spares, func(s spare) bool { return s.launched == supervisor }); i >= 0 {
		l.spares = slices.Delete(l.spares, i, i+1)
		go supervisor.dismiss()
	}
}

// takeSpare gives the one that was used last, or nil.
func (l *Launcher) takeSpare() *launched {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.spares) == 0 {
		return nil
	}
	last := l.spares[len(l.spares)-1]
	l.spares = l.spares[:len(l.spares)-1]
	last.expiry.Stop()
	return last.launched
}

// Close ends the spares. Rounds are not affected.
func (l *Launcher) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	for supervisor := l.takeSpare(); supervisor != nil; supervisor = l.takeSpare() {
		supervisor.dismiss()
	}
}
