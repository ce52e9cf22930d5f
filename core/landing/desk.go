// Package landing looks after results, the branches that runs leave, until they are merged,
// proposed or discarded. Its merge queue checks them together, lands those that pass, and sends
// trouble back to the session that made it.
package landing

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/runner"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
	"errand/core/workcopy/repo"
)

// Ledger is what landing needs of the engine.
type Ledger interface {
	// Env is the jobs' environment, unless ctx ends before that is known.
	Env(ctx context.Context) (env []string, ok bool)
	// Source gives nil for a run that is gone.
	Source(run int64) (*Source, error)
	// Answered lists the runs to which a reply is waiting or under way.
	Answered() (map[int64]bool, error)
	// SendBack replies to a run in its own session.
	SendBack(run int64, text string) error
	// Idle fails while an agent works in the checkout itself.
	Idle(checkout string) error
	Notify(task.Notice)
}

// Source is the run that left a result.
type Source struct {
	Run   task.Run
	Words string // the agent's final message
	// Round has the rights that the run had, and the check and setup that its task has now.
	Round runner.Round
	// CheckIsNew is true if the run had another check, or none.
	CheckIsNew bool
}

// folder is where its check runs, from the top of the repository.
func (s *Source) folder() string {
	if inside := filepath.ToSlash(s.Round.Copy.Inside); inside != "." {
		return inside
	}
	return ""
}

// Options are what a Desk needs from outside.
type Options struct {
	Home    host.Home
	Store   *store.Store
	Runner  *runner.Runner
	Ledger  Ledger
	Now     func() task.Time
	Changed func() // called whenever a list of results would look different
	// StayUp keeps the machine awake until done is called.
	StayUp func() (done func())
}

// Desk holds one home's results. They live in the database; it keeps only what is going on.
type Desk struct {
	Options
	ctx     context.Context // ends when the app quits
	workers *sync.WaitGroup
	wake    chan struct{}
	glanced atomic.Int64

	surveying sync.Mutex // held while results are taken in or looked over
	recovered bool       // what a crash left has been seen to; under surveying
	standings map[int64]standing
	clashes   map[[2]string][]string

	mu      sync.Mutex
	tickets map[int64]*ticket    // the results that something is being done to, by run
	queues  map[string][]*ticket // what is to land next, by git folder; present while its worker runs
}

// Open starts a desk, which works until ctx ends. Its goroutines join workers.
func Open(ctx context.Context, workers *sync.WaitGroup, options Options) *Desk {
	d := &Desk{
		Options: options, ctx: ctx, workers: workers, wake: make(chan struct{}, 1),
		tickets: map[int64]*ticket{}, queues: map[string][]*ticket{},
	}
	workers.Go(d.run)
	return d
}

// Wake has the desk look over its results soon: a run has ended, or time has passed.
func (d *Desk) Wake() {
	select {
	case d.wake <- struct{}{}:
	default: // it has been asked for already
	}
}

// awake runs slow work in the background, and does not let the machine sleep under it.
func (d *Desk) awake(work func()) {
	d.workers.Go(func() {
		defer d.StayUp()()
		work()
	})
}

// glanceEvery bounds how often looking at the app has git asked what the user did by hand.
const glanceEvery = 10 * time.Second

// Glance is Wake, unless that was a moment ago.
func (d *Desk) Glance() {
	if now := d.Now(); now.Sub(task.Time(d.glanced.Load())).Abs() > glanceEvery {
		d.glanced.Store(int64(now))
		d.Wake()
	}
}

func (d *Desk) run() {
	for {
		select {
		case <-d.ctx.Done():
			return
		case <-d.wake:
		}
		done := d.StayUp() // this lies between a run's end and its landing
		entries, err := d.survey(d.ctx)
		if err == nil {
			d.actUnasked(entries)
			err = d.expire(d.ctx)
		}
		done()
		if err != nil && d.ctx.Err() == nil {
			slog.Error("cannot look over the results", "cause", err)
		}
	}
}

func (d *Desk) open(ctx context.Context, checkout string) (*repo.Repo, error) {
	return repo.Open(ctx, checkout, d.copies(ctx).Env)
}

func (d *Desk) copies(ctx context.Context) workcopy.Store {
	env, _ := d.Ledger.Env(ctx) // if ctx has ended, so does whatever would use it
	return workcopy.Store{Home: d.Home, Env: env}
}

// because words an error as the cause of something.
func because(err error) message.Phrase { return message.Sentence(task.Brief(message.Of(err), 600)) }
