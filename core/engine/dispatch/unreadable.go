package dispatch

import (
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// A stored row that cannot be read fails its own run, where the user sees it, and is kept.
// It must never fail a pass, which would stop every other task as well.

// whyUnreadable says nothing of a definition that can be used.
func whyUnreadable(t *store.Task) message.Phrase {
	if err := timetable.Check(&t.Spec); err != nil {
		return store.Fault(t.Name, err)
	}
	return t.Fault
}

// FailUnreadableRun ends a run that lacks what its next round would go on from.
func FailUnreadableRun(c *change.Change, id int64) error {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return err
	}
	return runs.End(c, t, run, task.Failed, task.ReasonInterrupted, message.Of(work.ErrUnreadable))
}

// FailUnreadableTask gives such a task a failed run now, rather than when its time comes, and only once.
func FailUnreadableTask(c *change.Change, name string) error {
	t, err := c.Task(name)
	if err != nil {
		return err
	}
	why := whyUnreadable(t)
	if last, err := c.Tx.Run(t.LastRunID); why.IsZero() || err == nil && last.Message == why.String() {
		return nil
	}
	run, err := runs.Unstarted(c, t)
	if err != nil {
		return err
	} else if run == nil {
		run = runs.New(c, t, task.ByQueue, 0)
	}
	return runs.End(c, t, run, task.Failed, task.ReasonSpawn, why)
}
