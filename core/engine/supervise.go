package engine

import (
	"log/slog"
	"time"

	"errand/core/engine/dispatch"
	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/runner"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// supervise sees a run's latest round to its end, away from the lock.
func (e *Engine) supervise(w *work.Work) {
	if !e.confirmAgent(w) {
		return
	}
	if w.Run.Stop != "" {
		e.requestStop(w.Run)
	}
	played, err := e.runner.Play(e.ctx, runner.Round{
		Job: w.Job(e.Home, e.Settings(), e.Zone()), Run: w.Run.Run, Number: w.Run.Round, Progress: w.Progress, Copy: w.Snapshot.Worktree,
		Boot: w.Snapshot.Boot,
	})
	if err == nil {
		w.Snapshot.Worktree = played.Copy
		e.persist(func(c *Change) error {
			if err := dispatch.Record(c, *w, played); err != nil || !w.Run.IsAgent {
				return err
			}
			return tasks.FollowUp(c, w.Run.ID)
		})
	}
}

// confirmAgent begins a run again if it names no agent, and another has been installed or
// removed since the default was last looked for. It gives false if the engine closes first.
func (e *Engine) confirmAgent(w *work.Work) bool {
	if !w.Snapshot.DefaultAgent || w.Run.Round > 1 {
		return true
	}
	name := e.Inspector().DefaultAgent()
	return name == "" || name == w.Snapshot.Spec.Agent || e.persist(func(c *Change) error { return dispatch.BeginAgain(c, w, name) })
}

// persist is Do, tried until storage works again. It gives false if the engine closes first.
// A round's result is safe in its folder meanwhile.
func (e *Engine) persist(plan func(*Change) error) bool {
	for logged := false; ; logged = true {
		err := e.Do(plan)
		if err == nil {
			return true
		}
		if !logged && e.ctx.Err() == nil {
			slog.Error("cannot record a round yet", "cause", err)
		}
		select {
		case <-e.ctx.Done():
			return false
		case <-time.After(storageRetry):
		}
	}
}

// adoptAll takes up what an earlier start of the app left behind.
func (e *Engine) adoptAll() {
	live := e.memory.Runs
	supervisor.ForgetOthers(e.Home, func(run int64) bool { return live.Get(run) != nil })
	for run := range live.Active() {
		if id := run.ID; run.State == task.Running {
			e.workers.Go(func() { e.adopt(id) })
		}
	}
	e.adoptPolls()
	e.workers.Go(e.failUnreadableTasks)
}

func (e *Engine) adopt(id int64) {
	var w *work.Work
	if !e.persist(func(c *Change) (err error) { w, err = dispatch.Adopt(c, id); return err }) {
		return
	}
	if w.Snapshot == nil {
		e.seeOut(w.Run)
	} else {
		e.postReplies(id, w.Run.Round) // the app may have ended between storing one and that
		e.supervise(w)
	}
}

// seeOut lets the present round of an unreadable run finish, and then ends the run.
func (e *Engine) seeOut(run *store.Run) {
	if run.Stop != "" {
		e.requestStop(run)
	}
	_, err := e.launcher.Run(e.ctx, e.Home.Round(run.ID, run.Round), func() (supervisor.Spec, []string, error) {
		return supervisor.Spec{}, nil, work.ErrUnreadable
	})
	if err == nil {
		e.persist(func(c *Change) error { return dispatch.FailUnreadableRun(c, run.ID) })
	}
}

func (e *Engine) failUnreadableTasks() {
	err := e.Store.EachTask(func(t *store.Task) error {
		if t.Fault.IsZero() || t.Archived {
			return e.ctx.Err()
		}
		return e.Do(func(c *Change) error { return dispatch.FailUnreadableTask(c, t.Name) })
	})
	if err != nil && e.ctx.Err() == nil {
		slog.Error("cannot look for unreadable tasks", "cause", err)
	}
}
