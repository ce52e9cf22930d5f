package engine

import (
	"encoding/json"
	"errors"
	"log/slog"

	"errand/core/queue"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// A stored row that cannot be read fails its own run, where the user sees it, and is kept.
// It must never fail a pass, which would stop every other task as well.

const unreadableRun = "What was stored of this run cannot be read, so it cannot go on; look at its output before running it again."

// whyUnreadable gives "" for a definition that can be used.
func whyUnreadable(t *store.Task) string {
	for _, expression := range []string{t.Cron, t.Deadline} {
		if _, err := NewTimetable(expression, 0, nil); err != nil {
			return store.Unreadable(t.Name, err)
		}
	}
	return t.Unreadable
}

// hasWork is false if a run lacks what its next round would go on from.
func hasWork(r *store.Reader, run *store.Run) (bool, error) {
	details, err := r.Details(run.ID)
	if err != nil {
		return false, err
	}
	snapshot, err := ReadSnapshot(&details)
	var w work
	return err == nil && snapshot != nil && len(details.Rounds) >= min(run.Round, 1) && json.Unmarshal(details.Progress, &w.progress) == nil, nil
}

// startIfReadable is start, for a run whose records allow it.
func (c *Change) startIfReadable(id int64) error {
	run, t, err := c.runAndTask(id)
	if err != nil {
		return err
	}
	if why := whyUnreadable(t); why != "" && run.Round == 0 {
		return c.end(t, run, task.Failed, task.ReasonSpawn, why)
	}
	if run.Round > 0 || run.Trigger == task.ByReply {
		if readable, err := hasWork(c.Tx.Reader, run); err != nil {
			return err
		} else if !readable {
			return c.end(t, run, task.Failed, task.ReasonInterrupted, unreadableRun)
		}
	}
	return c.start(id)
}

// adoptAll takes up what an earlier start of the app left behind.
func (e *Engine) adoptAll() {
	supervisor.ForgetOthers(e.Home, func(run int64) bool { return e.runs.Get(run) != nil })
	for live := range e.runs.Active() {
		if live.State != task.Running {
			continue
		}
		if run, err := e.Store.Run(live.ID); err == nil {
			if readable, err := hasWork(e.Store.Reader, run); err == nil && !readable {
				e.workers.Go(func() { e.seeOut(run) })
				continue
			}
		}
		e.supervise(live.ID, nil)
	}
	e.workers.Go(e.showUnreadableTasks)
}

// seeOut lets the present round of an unreadable run finish, and then ends the run.
func (e *Engine) seeOut(run *store.Run) {
	if run.Stop != "" {
		e.requestStop(run)
	}
	_, err := e.launcher.Run(e.ctx, e.Home.Round(run.ID, run.Round), func() (supervisor.Spec, []string, error) {
		return supervisor.Spec{}, nil, errors.New(unreadableRun) //nolint:staticcheck // It is shown as a sentence.
	})
	if err != nil {
		return
	}
	e.persist(func() error {
		return e.Do(func(c *Change) error {
			run, t, err := c.runAndTask(run.ID)
			if err != nil {
				return err
			}
			return c.end(t, run, task.Failed, task.ReasonInterrupted, unreadableRun)
		})
	})
}

// showUnreadableTasks gives each a failed run now, rather than when its time comes.
func (e *Engine) showUnreadableTasks() {
	err := e.Store.EachTask(func(t *store.Task) error {
		if t.Unreadable == "" || t.Archived {
			return e.ctx.Err()
		}
		return e.Do(func(c *Change) error { return c.showUnreadable(t.Name) })
	})
	if err != nil && e.ctx.Err() == nil {
		slog.Error("cannot look for unreadable tasks", "cause", err)
	}
}

func (c *Change) showUnreadable(name string) error {
	t, err := c.Task(name)
	if err != nil || t.Unreadable == "" {
		return err
	}
	if last, err := c.Tx.Run(t.LastRunID); err == nil && last.Message == t.Unreadable {
		return nil
	}
	run := c.newRun(t, task.ByQueue, 0)
	if waiting := c.runs.Oldest(t.Key, queue.IsUnstarted); waiting != nil {
		if run, err = c.Tx.Run(waiting.ID); err != nil {
			return err
		}
	}
	return c.end(t, run, task.Failed, task.ReasonSpawn, t.Unreadable)
}

// settingsWarning words how the stored settings were found.
func settingsWarning(health store.Health) string {
	const start = "The stored settings cannot be read"
	switch health {
	case store.FromSpare:
		return start + ", so their spare copy is in use. Changing any setting mends that."
	case store.Lost:
		return start + ", so the defaults apply and everything is paused. Set them again, then resume."
	}
	return ""
}
