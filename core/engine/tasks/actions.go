package tasks

import (
	"cmp"
	"slices"

	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// Action is something done to one task that needs nothing more said.
type Action = func(*change.Change, *store.Task) error

func permit(c *change.Change, t *store.Task, action task.Action) error {
	return t.Permit(action, c.Runs.Activity(t.Key))
}

// runWhole is Run without an item.
func runWhole(c *change.Change, t *store.Task, r ops.RunRequest) (id int64, err error) {
	activity := c.Runs.Activity(t.Key)
	if r.Follow {
		activity = task.Idle // it waits for the present run
	}
	if err := t.Permit(task.ActRun, activity); err != nil {
		return 0, err
	}
	if err := unarchive(c, t); err != nil {
		return 0, err
	}
	betweenRounds := func(run *queue.Run) bool { return queue.IsStarted(run) && !queue.IsRunning(run) && run.Item == 0 }
	waiting := cmp.Or(c.Runs.Oldest(t.Key, betweenRounds), c.Runs.Oldest(t.Key, queue.IsUnstarted))
	run := runs.New(c, t, task.ByQueue, 0)
	if waiting == nil {
		runs.IssueTicket(c, run, c.Snapshot(t.ID, t.Spec))
	} else if run, err = c.Tx.Run(waiting.ID); err != nil {
		return 0, err
	}
	if !r.Queue {
		run.Trigger, run.Reason, run.WaitUntil = task.ByHand, task.ReasonSlot, 0
		run.SetMessage(message.Phrase{})
	}
	c.SaveRun(t, run)
	if waiting == nil {
		c.Times(t).RanByHand()
	}
	c.SaveTask(t)
	return run.ID, nil
}

// Stop stops a task's live runs, and its poll.
func Stop(c *change.Change, t *store.Task) error {
	if polling, err := polls.Cancel(c, t); err != nil {
		return err
	} else if err := permit(c, t, task.ActStop); err != nil && !polling {
		return err
	}
	return runs.StopAll(c, c.Runs.Of(t.Key))
}

// Pause keeps the next time, and lets a running round go on.
func Pause(c *change.Change, t *store.Task) error {
	t.Paused = true
	c.Tx.SetPausedItself(t.Key, false)
	c.Touch(t)
	return nil
}

// Resume goes on from the next future time.
func Resume(c *change.Change, t *store.Task) error {
	if t.Paused {
		t.Paused, t.Failures = false, 0
		c.Tx.SetPausedItself(t.Key, false)
		c.Times(t).Rejoin()
		c.Touch(t)
	}
	return polls.BeginOnce(c, t)
}

// Skip passes over the next time. It is recorded as a skipped run when that time comes.
func Skip(c *change.Change, t *store.Task) error {
	if err := permit(c, t, task.ActSkip); err != nil {
		return err
	}
	c.Times(t).Skip()
	c.Touch(t)
	return nil
}

// Unskip undoes Skip.
func Unskip(c *change.Change, t *store.Task) error {
	if err := permit(c, t, task.ActUnskip); err != nil {
		return err
	}
	t.NextRunAt, t.SkipAt = t.SkipAt, 0
	c.Touch(t)
	return nil
}

// Approve lets an assistant's task run. seen is its UpdatedAt as the user read it, or 0.
func Approve(c *change.Change, t *store.Task, seen task.Time) error {
	if err := permit(c, t, task.ActApprove); err != nil {
		return err
	}
	if seen != 0 && seen != t.UpdatedAt {
		return task.Refuse(task.Conflict, "action.changed-since", t.Name)
	}
	t.NeedsApproval = false
	c.Tx.ApproveLeaders(t.Key)
	c.Times(t).Rejoin()
	c.Touch(t)
	return polls.BeginOnce(c, t)
}

// Delete removes a task that is not running, with its history. Its folder stays: that is the user's work.
func Delete(c *change.Change, t *store.Task) error {
	if c.IsRunning(t.Key) {
		return task.Refuse(task.Conflict, "action.stop-first", t.Name)
	}
	for _, run := range slices.Clone(c.Runs.Of(t.Key)) {
		c.Runs.Put(queue.Run{ID: run.ID, Task: t.Key})
	}
	if _, err := polls.Cancel(c, t); err != nil {
		return err
	}
	c.Tx.DeleteTask(t.Key)
	c.Then.Deleted, c.Then.Sweep = append(c.Then.Deleted, t), true
	return c.EachFollower(t.Name, func(later *store.Task) error { return runs.ReviewFollower(c, later) })
}
