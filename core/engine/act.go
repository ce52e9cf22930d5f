package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/host"
	"errand/core/outcome"
	"errand/core/round"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/upkeep"
	"errand/core/workcopy"
)

// act does what a committed change has planned. It holds the lock, so all that is slow goes to a worker.
func (e *Engine) act(c *Change) {
	then := &c.Then
	if then.Woke {
		e.awaitNetwork()
	}
	e.requestStop(then.Stop...)
	for _, run := range then.MakeWay {
		if err := supervisor.Stop(e.Home.Round(run.ID, run.Round), outcome.CauseAttach); err != nil {
			slog.Error("cannot end a round for the user", "run", run.ID, "cause", err)
		}
	}
	for _, run := range then.Replied {
		id, number := run.ID, run.Round
		e.workers.Go(func() { e.postReplies(id, number) })
	}
	for _, rename := range then.Renamed {
		moveFolders(e.Home, rename)
	}
	for _, t := range then.Deleted {
		removeCache(e.Home, t.Name)
		removeSideCaches(e.Home, t.ID)
	}
	for _, id := range then.Abandoned {
		e.workers.Go(func() { e.runner.Stopped(e.ctx, id) })
	}
	for _, run := range then.Ended {
		for i := range run.Round {
			supervisor.Forget(e.Home.Round(run.ID, i+1))
		}
		e.workers.Go(func() { e.writeReport(run.ID) })
	}
	for _, root := range then.Locate {
		go e.locate(root) // not a worker: a folder that hangs must not hold up quitting
	}
	for _, launch := range then.Launch {
		if launch.SlowAt != 0 {
			c.SlowAt[launch.Run.ID] = launch.SlowAt
		}
		e.workers.Go(func() { e.supervise(launch.Work) })
	}
	for _, id := range then.StopPolls {
		e.runner.StopPoll(id)
	}
	for _, poll := range then.Polls {
		e.workers.Go(func() { e.poll(poll) })
	}
	if then.Sweep {
		e.upkeep.Sweep()
	}
	if then.Results {
		e.Results.Wake()
	}
	if then.Posted {
		e.Posted.Tick()
	}
	if then.Warm {
		e.workers.Go(e.launcher.Warm)
	}
	// Upkeep rides on the passes, so that it needs no timer of its own.
	if wait := e.nextUpkeep.Sub(c.Now); wait <= 0 || wait > upkeep.Interval {
		e.nextUpkeep = c.Now.Add(upkeep.Interval)
		e.upkeep.Hourly()
		e.Results.Wake()
	}
	e.followRunning()
	e.followWork(c.Now, c.Zone)
}

func (e *Engine) requestStop(stopping ...*store.Run) {
	for _, run := range stopping {
		e.runner.Stop(run.ID, run.Round, run.Stop)
	}
}

// postReplies offers a round what the user has written. What it does not get waits for the next.
func (e *Engine) postReplies(run int64, number int) {
	replies, err := e.Store.RepliesTo(run)
	if err = cmp.Or(err, round.Post(e.Home.Round(run, number), replies)); err != nil {
		slog.Warn("cannot pass a reply to a running agent", "run", run, "cause", err)
	}
}

// locate looks at a folder again. What is wrong with it is for the run to report.
func (e *Engine) locate(known change.Root) {
	found, _ := inspect.FindCheckout(known.Folder)
	if root := cmp.Or(found.Root, known.Checkout, known.Folder); root != known.Checkout {
		_ = e.Do(func(c *Change) error { return runs.SaveRoot(c, known.Folder, root) }) // a failure shows in the status, and the wait runs out
	}
}

func moveFolders(home host.Home, rename change.Rename) {
	for _, folder := range []func(string) string{home.Work, home.Cache} {
		if err := os.Rename(folder(rename.From), folder(rename.To)); err != nil && !errors.Is(err, os.ErrNotExist) {
			slog.Error("a renamed task's folder keeps its old name", "cause", err)
		}
	}
}

// removeCache first moves a deleted task's cache out of the way of a new task of that name.
func removeCache(home host.Home, name string) {
	_ = os.Remove(home.Work(name)) // only if it is empty
	if err := (workcopy.Store{Home: home}).Discard(home.Cache(name)); err != nil {
		slog.Warn("cannot remove a task's cache", "task", name, "cause", err)
	}
}

func removeSideCaches(home host.Home, taskID string) {
	caches, _ := fs.Glob(os.DirFS(home.Cache("")), work.SideCache(taskID, "*")) // upkeep trims any that is missed
	for _, name := range caches {
		removeCache(home, name)
	}
}

// followRunning lets a quit go on once nothing runs.
func (e *Engine) followRunning() {
	if e.memory.Quitting && e.memory.Runs.Running() == 0 {
		select {
		case <-e.idle:
		default:
			close(e.idle)
		}
	}
}
