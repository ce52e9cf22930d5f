// Package upkeep does a home's slow housework, one job at a time: the daily backup, and
// removing what has been pruned, deleted or left behind.
package upkeep

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"time"

	"errand/core/host"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

// Interval is how often Hourly is to be called.
const Interval = time.Hour

const requestsKept = 48 * time.Hour

// Files is who knows what runs keep outside their own folders.
type Files interface {
	CloseAbandoned(ctx context.Context)
	Forget(ctx context.Context, run int64, c *workcopy.Copy)
	EmptyTrash(ctx context.Context)
	Trim(ctx context.Context)
}

// Options are what upkeep needs from outside.
type Options struct {
	Home   host.Home
	Store  *store.Store
	Files  Files
	Now    func() time.Time // in the user's zone, which names the day's backup
	Prune  func() error     // deletes the rows that only its caller can tell are unused
	Failed func()           // called when the database could not be backed up or written to
	// GiveWay waits until a write that takes so long would hold nothing up.
	GiveWay func(time.Duration)
}

// Service takes requests at any time, and works on them in Run.
type Service struct {
	Options
	hourly, sweep chan struct{}
}

// New makes a service that has yet to Run.
func New(options Options) *Service {
	return &Service{Options: options, hourly: make(chan struct{}, 1), sweep: make(chan struct{}, 1)}
}

// Hourly asks for the backup, and for limits of age and size to be enforced. It returns at once.
func (s *Service) Hourly() { ask(s.hourly) }

// Sweep asks for the files of deleted runs to be removed. It returns at once.
func (s *Service) Sweep() { ask(s.sweep) }

func ask(wanted chan<- struct{}) {
	select {
	case wanted <- struct{}{}:
	default: // it has been asked for already
	}
}

// Run works until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for atStart := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.hourly:
			if err := errors.Join(s.Store.Backup(s.Now()), s.forget(atStart)); err != nil {
				slog.Error("the daily backup and clean-up failed", "cause", err)
				s.Failed()
			}
			atStart = false
			s.Files.Trim(ctx)
			s.Sweep()
		case <-s.sweep:
			s.Files.CloseAbandoned(ctx) // first, as closing writes to the run's folder
			if err := s.removeDeletedRuns(ctx); err != nil {
				slog.Error("cannot remove old runs' files", "cause", err)
			}
			s.Files.EmptyTrash(ctx)
		}
	}
}

func (s *Service) forget(atStart bool) error {
	if atStart { // the inbox is about to repeat a request that a crash cut short, however long ago
		return nil
	}
	err := s.Prune()
	s.GiveWay(time.Second / 2)
	return errors.Join(err, s.Store.Update(func(tx *store.Tx) error {
		tx.ForgetBefore(task.At(s.Now().Add(-requestsKept)))
		return nil
	}))
}

func (s *Service) removeDeletedRuns(ctx context.Context) error {
	for ctx.Err() == nil {
		trash, err := s.Store.Trash()
		if err != nil || len(trash) == 0 {
			return err
		}
		for _, item := range trash {
			var gone *workcopy.Copy
			_ = json.Unmarshal(item.Worktree, &gone) // most runs have none
			s.Files.Forget(ctx, item.Run, gone)
			if err := os.RemoveAll(s.Home.Run(item.Run)); err != nil {
				slog.Warn("cannot remove a run's files", "run", item.Run, "cause", err)
			}
		}
		s.GiveWay(time.Duration(len(trash)) * 20 * time.Microsecond)
		err = s.Store.Update(func(tx *store.Tx) error {
			for _, item := range trash {
				tx.Forget(item.Run)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
