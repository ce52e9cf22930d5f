// Package engine is the scheduler's loop. Every change goes the same way, one at a time: plan,
// commit, act. No process starts before its run is on disk, so a crash at any instant
// repeats nothing and loses nothing.
//
// The planning is in the packages below this one, each of which uses only those after it:
// tasks, due and dispatch; runs; change; work. This package alone acts.
package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
	"errand/core/host"
	"errand/core/landing"
	"errand/core/queue"
	"errand/core/runner"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/upkeep"
)

// Options are what the engine needs from outside.
type Options struct {
	Home       host.Home
	Store      *store.Store
	Supervisor string // the program that supervises rounds
	// Alert shows a notice on the desktop. Nil means that there is none.
	Alert   func(task.Notice)
	Machine Machine

	// Lead is how long before a due time its runs are recorded, so that their jobs can start on the dot.
	Lead time.Duration

	Now  func() time.Time
	Zone func() *time.Location
	Env  func(context.Context) []string // called once, in the background
}

// Engine runs one home's tasks.
type Engine struct {
	Options
	// Changed ticks after every commit, Posted after one that wrote to the outbox.
	Changed, Posted Signal
	// Unsaved gives the notice that nothing can be saved, which cannot go through the outbox.
	Unsaved chan task.Notice
	// Results holds the branches that runs have left.
	Results *landing.Desk

	ctx      context.Context
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	launcher *supervisor.Launcher
	runner   *runner.Runner
	upkeep   *upkeep.Service
	settings atomic.Pointer[settings.Settings] // memory's, for those who do not hold the lock
	envReady chan struct{}
	env      []string

	due        dueTimes
	replanner  sync.Mutex  // held by whoever takes a replan's steps
	replanning atomic.Bool // a worker does, or is about to

	mu         sync.Mutex
	timer      *time.Timer
	memory     *change.Memory
	stale      bool // memory must be loaded before it is used
	storage    storage
	nextUpkeep task.Time
	idle       chan struct{} // closed once quitting and nothing runs
	awake      wakefulness
}

// Start loads the home, adopts the rounds that were left running and begins to schedule.
func Start(options Options) (*Engine, error) {
	e := &Engine{
		Options: options, launcher: supervisor.NewLauncher(options.Supervisor), Unsaved: make(chan task.Notice, 1),
		envReady: make(chan struct{}), idle: make(chan struct{}), memory: change.NewMemory(task.At(options.Now())),
	}
	e.storage.gauge.Home, e.memory.Boot = e.Home, supervisor.BootID()
	e.runner = &runner.Runner{Home: e.Home, Launcher: e.launcher, Ledger: ledger{e}, Now: e.Now, JustWoke: e.justWoke}
	e.upkeep = upkeep.New(upkeep.Options{
		Home: e.Home, Store: e.Store, Files: e.runner, Failed: e.Tick, // that shows the problem if the database is damaged
		Now:   func() time.Time { return e.Now().In(e.Zone()) },
		Prune: func() error { return runs.PruneRoots(e.Store, e.Home, e.Settings()) }, GiveWay: e.GiveWay,
	})
	e.runner.Untidy = e.upkeep.Sweep
	if err := e.load(e.Store.Reader); err != nil {
		return nil, err
	}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.awake = newWakefulness()
	e.Results = landing.Open(e.ctx, &e.workers, landing.Options{
		Home: e.Home, Store: e.Store, Runner: e.runner, Ledger: results{e}, Changed: e.Changed.Tick, StayUp: e.stayUp,
		Now: func() task.Time { return task.At(e.Now()) },
	})
	e.runner.Origin, e.runner.Fate = e.Results.Origin, e.Results.Describe
	e.mu.Lock()
	defer e.mu.Unlock()
	e.launcher.OnFull, e.launcher.Label = e.Tick, e.Home.Spare()
	e.adoptAll()
	e.timer = time.AfterFunc(0, e.wake)
	e.workers.Go(func() { e.upkeep.Run(e.ctx) })
	e.workers.Go(e.watchMachine)
	go e.findEnv()
	return e, nil
}

func (e *Engine) findEnv() {
	e.env = e.Options.Env(e.ctx)
	close(e.envReady)
	e.awaitSupply() // agents wait for the default one, and so for this
	e.FindAgent()
}

// FindAgent looks again for the default agent, which may have been installed since.
func (e *Engine) FindAgent() {
	if name := e.Inspector().DefaultAgent(); name != "" {
		_ = e.Do(func(c *Change) error { c.FoundAgent = name; return nil }) // a failure shows in the status
	}
}

// Env is the jobs' environment. It waits for the login shell, and is not ok if ctx ends first.
func (e *Engine) Env(ctx context.Context) (env []string, ok bool) {
	select {
	case <-e.envReady:
	case <-ctx.Done():
	}
	in := e.Inspector()
	return in.Env, in.EnvKnown
}

// Inspector looks at the disk as jobs would find it. It may not be used inside a change.
func (e *Engine) Inspector() inspect.Inspector {
	in := inspect.Inspector{Home: e.Home, Settings: e.Settings()}
	select {
	case <-e.envReady:
		in.Env, in.EnvKnown = e.env, true
	default:
	}
	return in
}

// Settings gives the present settings, which the caller must not change.
func (e *Engine) Settings() *settings.Settings { return e.settings.Load() }

// Notify tells the user of something that no run has to do with.
func (e *Engine) Notify(notice task.Notice) error {
	return e.Do(func(c *Change) error { c.Notify(notice); return nil })
}

// StopRunning stops every run that has a process.
func (e *Engine) StopRunning() error {
	return e.Do(func(c *Change) error {
		return runs.StopAll(c, slices.DeleteFunc(slices.Collect(c.Runs.Active()), func(run *queue.Run) bool { return !queue.IsRunning(run) }))
	})
}

// Drain starts nothing more. The channel is closed once nothing runs.
func (e *Engine) Drain() <-chan struct{} {
	e.mu.Lock()
	e.memory.Quitting = true
	e.followRunning()
	e.followWork(task.At(e.Now()), e.Zone())
	e.mu.Unlock()
	e.Changed.Tick()
	return e.idle
}

// Close stops scheduling. Running rounds go on, for the next start to adopt.
func (e *Engine) Close() {
	e.mu.Lock()
	e.cancel()
	e.timer.Stop()
	e.mu.Unlock()
	e.workers.Wait()
	e.launcher.Close()
}
