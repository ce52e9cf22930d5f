package host

import (
	"context"
	"errors"
	"os"
	"time"

	"errand/core/host/layout"
	"errand/core/message"

	"github.com/gofrs/flock"
)

// ErrRunning means that another scheduler holds the home.
var ErrRunning = message.Error("host.already-running")

// lockPatience outlasts those who hold the lock for an instant only: a caller of Locked,
// or a half-started child of a scheduler that has just been killed.
const lockPatience = 400 * time.Millisecond

// Prepare makes the home if needed and closes it to everyone but its owner.
func (h Home) Prepare() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return message.Error("host.cannot-make-home", err)
	}
	if err := restrict(string(h)); err != nil {
		return message.Error("host.cannot-make-private", h, err)
	}
	return nil
}

// Lock claims the home for this scheduler until release is called or the process ends.
func (h Home) Lock() (release func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(h.Path(layout.Lock), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	held, err := lock.TryLock()
	if !held && err == nil {
		held, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	switch {
	case held:
		// Clients trust the address while the lock is held, so one left by a crash goes at once.
		_ = os.Remove(h.AddressFile())
		return func() { _ = lock.Close() }, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrRunning
	default:
		return nil, message.Error("host.cannot-write-home", err)
	}
}

// Locked tells whether a scheduler is running on this home. It creates nothing.
func (h Home) Locked() bool {
	lock := flock.New(h.Path(layout.Lock), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return !free && err == nil
}
