// Package machine is the computer's power and network: it holds off idle sleep, and tells of the
// battery and of waking. It listens where it can, and it contacts no other host.
package machine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/power"
)

const (
	// holdDelay spares short jobs the cost of asking the system.
	holdDelay = 500 * time.Millisecond
	// releaseDelay lets one piece of work hand over to the next: an idle desktop suspends the moment that it may.
	releaseDelay = 3 * time.Second
	// networkLook is the time between looks at the network, after waking.
	networkLook = time.Second
	// steadyLooks must find one in a row. Just after waking, the system may still show the one that it fell asleep with.
	steadyLooks = 3
)

// Events are what Watch reports. Each is called from one goroutine at a time.
type Events struct {
	Supply  func(power.Supply)   // first as it is, then on each change
	Refused func(message.Phrase) // why the system will not stay awake, or nothing once that has passed
	Woke    func()               // where the system says so
}

// System is the machine that this process runs on.
type System struct {
	mu      sync.Mutex
	holds   int
	changed chan struct{}
}

// New asks nothing of the system yet.
func New() *System { return &System{changed: make(chan struct{}, 1)} }

// Watch reports, and does what KeepAwake asks, until ctx ends.
func (s *System) Watch(ctx context.Context, to Events) {
	var holder sync.WaitGroup
	defer holder.Wait()
	holder.Go(func() { s.followHolds(ctx, to.Refused) })
	var last *power.Supply
	tell := func(supply power.Supply) {
		if last == nil || *last != supply {
			last = &supply
			to.Supply(supply)
		}
	}
	if err := watchPower(ctx, tell, to.Woke); ctx.Err() == nil {
		slog.Debug("the battery is not watched", "cause", err)
		tell(power.Supply{})
	}
}

// KeepAwake keeps the machine from idle sleep until release is called or the process ends. The screen
// may go dark, and closing the lid still works. Neither call blocks.
func (s *System) KeepAwake() (release func()) {
	s.count(1)
	return func() { s.count(-1) }
}

func (s *System) count(more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds += more
	select {
	case s.changed <- struct{}{}:
	default: // it has yet to look
	}
}

// await returns once a hold has been wanted, or not, for all of a delay. It gives false if ctx ends first.
func (s *System) await(ctx context.Context, wanted bool, delay time.Duration) bool {
	var steady <-chan time.Time
	for {
		s.mu.Lock()
		if s.holds > 0 != wanted {
			steady = nil
		} else if steady == nil {
			steady = time.After(delay)
		}
		s.mu.Unlock()
		select {
		case <-s.changed:
		case <-steady:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

func (s *System) followHolds(ctx context.Context, refused func(message.Phrase)) {
	said := ""
	answer := func(err error) {
		var why message.Phrase
		if err != nil {
			why = message.Of(err)
		}
		if text := why.String(); text != said && ctx.Err() == nil {
			if said = text; err != nil {
				slog.Warn("cannot keep the machine awake", "cause", err)
			}
			refused(why)
		}
	}
	for s.await(ctx, true, holdDelay) {
		held, release := context.WithCancel(ctx)
		var holding sync.WaitGroup
		holding.Go(func() {
			if err := holdAwake(held, answer); held.Err() == nil {
				answer(err)
			}
		})
		s.await(ctx, false, releaseDelay)
		release()
		holding.Wait()
	}
}

// AwaitNetwork returns once the system says that it has a way out, or ctx ends.
func (*System) AwaitNetwork(ctx context.Context) {
	for found := 0; found < steadyLooks; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(networkLook):
		}
		if found++; !online(ctx) {
			found = 0
		}
	}
}

// reason is for the system to show, so it is in the system's language.
func reason() string { return message.Language(host.Language()).Say("power.reason") }
