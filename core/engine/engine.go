// Package engine is the scheduler. Every change goes the same way, one at a time: plan,
// commit, act. No process starts before its run is on disk, so a crash at any instant
// repeats nothing and loses nothing.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"errand/core/host"
	"errand/core/runner"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/upkeep"
)

const (
	// Go's timers can stop while the machine sleeps, so the wall clock is read this often.
	longestNap = 30 * time.Second
	// How soon to try again when nothing can be saved.
	storageRetry = 2 * time.Second
)

// Options are what the engine needs from outside.
type Options struct {
	Home       host.Home
	Store      *store.Store
	Supervisor string // the program that supervises rounds
	// Alert shows a notice that cannot go through the outbox. Nil means that there is no
	// desktop, and then no notices are kept.
	Alert func(task.Notice)

	Now  func() time.Time
	Zone func() *time.Location
	Env  func(context.Context) []string // called once, in the background
}

// Engine runs one home's tasks.
type Engine struct {
	Options
	// Changed ticks after every commit, Posted after one that wrote to the outbox.
	Changed, Posted Signal

	ctx      context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	launcher *supervisor.Launcher
	runner   *runner.Runner
	settings atomic.Pointer[settings.Settings]
	envReady chan struct{}
	env      []string
	upkeep   *upkeep.Service

	mu     sync.Mutex
	timer  *time.Timer
	memory // a copy of what is stored, reloaded after a failed commit
	trouble
	stale      bool      // memory must be reloaded before it is used
	found      string    // the default agent; empty until the environment is known
	watching   task.Time // since when due times have been watched; earlier ones were missed
	lastPass   task.Time
	nextUpkeep task.Time
	quitting   bool
	idle       chan struct{}            // closed once quitting and nothing runs
	slow       map[int64]task.Time      // when each running command will have taken unusually long
	shares     map[int64]store.Spending // of the daily budget, that each running agent round may spend
	awake      func()
}

// Start loads the home, adopts the rounds that were left running and begins to schedule.
func Start(options Options) (*Engine, error) {
	e := &Engine{
		Options: options, launcher: supervisor.NewLauncher(options.Supervisor),
		envReady: make(chan struct{}), idle: make(chan struct{}),
		slow: map[int64]task.Time{}, shares: map[int64]store.Spending{}, watching: task.At(options.Now()),
	}
	e.runner = &runner.Runner{Home: e.Home, Launcher: e.launcher, Ledger: ledger{e}, Now: e.Now}
	e.upkeep = upkeep.New(upkeep.Options{
		Home: e.Home, Store: e.Store, Files: e.runner, Failed: e.Tick, // that shows the problem if the database is damaged
		Now: func() time.Time { return e.Now().In(e.Zone()) }, Prune: e.pruneRoots,
	})
	e.runner.Untidy = e.upkeep.Sweep
	if err := e.load(e.Store.Reader); err != nil {
		return nil, err
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.launcher.OnFull = e.Tick
	e.adoptAll()
	e.timer = time.AfterFunc(0, e.Tick)
	e.workers.Go(func() { e.upkeep.Run(e.ctx) })
	go e.findEnv()
	return e, nil
}

func (e *Engine) findEnv() {
	e.env = e.Options.Env(e.ctx)
	close(e.envReady)
	e.FindAgent()
}

// FindAgent looks again for the default agent, which may have been installed since.
func (e *Engine) FindAgent() {
	if name := e.installedAgent(e.Settings()); name != "" {
		_ = e.Do(func(c *Change) error { c.found = name; return nil }) // a failure shows in State
	}
}

// Env is the jobs' environment. It is not ok until the login shell has answered, or, with
// a context that can end, if that ends first.
func (e *Engine) Env(ctx context.Context) (env []string, ok bool) {
	select {
	case <-e.envReady:
	case <-ctx.Done():
	}
	return e.knownEnv()
}

func (e *Engine) knownEnv() (env []string, ok bool) {
	select {
	case <-e.envReady:
		return e.env, true
	default:
		return nil, false
	}
}

// Settings gives the present settings, which the caller must not change.
func (e *Engine) Settings() *settings.Settings { return e.settings.Load() }

// Close stops scheduling. Running rounds go on, for the next start to adopt.
func (e *Engine) Close() {
	e.mu.Lock()
	e.cancel()
	e.timer.Stop()
	e.keepAwake(false)
	e.mu.Unlock()
	e.workers.Wait()
	e.launcher.Close()
}

// Drain starts nothing more. The channel is closed once nothing runs.
func (e *Engine) Drain() <-chan struct{} {
	e.mu.Lock()
	e.quitting = true
	e.act()
	e.mu.Unlock()
	e.Changed.Tick()
	return e.idle
}

// Tick does whatever is due.
func (e *Engine) Tick() {
	_ = e.Do(func(*Change) error { return nil }) // a failure shows in State, and is retried
}

var errClosed = task.Errorf(task.Unavailable, "Errand is quitting")

// Do runs plan, then whatever has become due, commits all of it or none, and only then acts.
func (e *Engine) Do(plan func(*Change) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		return errClosed
	}
	c := &Change{Engine: e, Now: task.At(e.Now()), zone: e.Zone(), tasks: map[int64]*store.Task{}}
	var wrote bool
	err := e.Store.Update(func(tx *store.Tx) error {
		c.Tx = tx
		if e.stale {
			if err := e.load(tx.Reader); err != nil {
				return err
			}
		}
		e.stale = true // until the commit; a panic on the way leaves it set too
		defer func() { wrote = tx.Wrote() }()
		if err := plan(c); err != nil {
			return err
		}
		return c.Settle()
	})
	if _, refused := errors.AsType[*task.Error](err); refused && !wrote {
		e.stale = false
		return err
	} else if err != nil {
		e.stale = e.load(e.Store.Reader) != nil
		if !refused {
			e.unsaved = err.Error()
			e.showProblem()
			if c.requestStops() {
				err = fmt.Errorf("the run is being stopped, but that cannot be recorded yet: %w", err)
			}
		}
		e.timer.Reset(storageRetry)
		return err
	}
	e.stale, e.lastPass = false, c.Now
	c.requestStops()
	for _, effect := range c.effects {
		effect()
	}
	e.act()
	if wrote {
		e.unsaved = ""
		e.Changed.Tick()
	}
	if e.showProblem(); e.problem != "" {
		c.wakeAt(c.Now.Add(storageRetry))
	}
	e.timer.Reset(c.wake.Std().Sub(e.Now()))
	return nil
}

// act brings the world in line with what is running.
func (e *Engine) act() {
	running := e.runs.Running() > 0
	e.keepAwake(running && e.Settings().KeepAwake)
	if e.quitting && !running {
		select {
		case <-e.idle:
		default:
			close(e.idle)
		}
	}
}

func (e *Engine) keepAwake(wanted bool) {
	if wanted && e.awake == nil {
		e.awake = host.KeepAwake()
	} else if !wanted && e.awake != nil {
		e.awake()
		e.awake = nil
	}
}

// Notify tells the user of something that no run has to do with.
func (e *Engine) Notify(notice task.Notice) error {
	return e.Do(func(c *Change) error { c.Notify(notice); return nil })
}

// StopRunning stops every run that has a process.
func (e *Engine) StopRunning() error { return e.Do((*Change).StopRunning) }
