package tasks

import (
	"cmp"
	"slices"

	"errand/core/ending"
	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// Archive puts a task away, and stops a run that waits.
func Archive(c *change.Change, t *store.Task) error {
	if err := permit(c, t, task.ActArchive); err != nil {
		return err
	}
	t.ArchivedAt, t.Attention = c.Now, 0
	c.Touch(t)
	_, err := polls.Cancel(c, t)
	return cmp.Or(err, runs.StopAll(c, c.Runs.Of(t.Key)))
}

// unarchive is for a task that is given work. Its workspace or preset may have been removed meanwhile.
func unarchive(c *change.Change, t *store.Task) error {
	if !t.Archived {
		return nil
	}
	if err := c.Settings.CheckNames(t.Spec); err != nil {
		field, name := task.AsError(err).Field, task.JoinWords([]string{t.Name})
		why := message.New("action.preset-gone", name, field)
		if field == "workdir" {
			why = message.New("action.workspace-gone", name, t.Workdir)
		}
		return task.Refusal(task.Conflict, why).Of(field)
	}
	t.ArchivedAt = 0
	c.Times(t).Rejoin()
	return nil
}

// Restore brings a task back from the archive.
func Restore(c *change.Change, t *store.Task) error {
	if err := permit(c, t, task.ActRestore); err != nil {
		return err
	}
	if err := unarchive(c, t); err != nil {
		return err
	}
	c.Touch(t)
	return nil
}

// UndoArchive is Restore that also brings back what archiving ended: the task's waiting runs,
// those of the tasks that follow it, and its place among what needs the user.
func UndoArchive(c *change.Change, t *store.Task) error {
	at := t.ArchivedAt
	if err := Restore(c, t); err != nil {
		return err
	}
	return revive(c, t, at, task.ReasonUser)
}

// lookBack is how many of a task's runs are read to find how it stood.
const lookBack = 50

// revive makes anew the runs that waited until they were ended at a time, for a reason.
func revive(c *change.Change, t *store.Task, at task.Time, reason task.Reason) error {
	// Any number of items may have waited, and behind runs that came later.
	ended, _, err := c.Tx.ListRuns(store.RunFilter{Task: t.Key, Since: at, Until: at + 1}, ops.Page{})
	if err != nil {
		return err
	}
	ended = slices.DeleteFunc(ended, func(run task.Run) bool { return run.Reason != reason })
	slices.Reverse(ended)
	newest, _, err := c.Tx.ListRuns(store.RunFilter{Task: t.Key}, ops.Page{Limit: lookBack + len(ended)})
	if err != nil {
		return err
	}
	var before task.Record
	for _, run := range slices.Backward(newest) {
		if (run.EndedAt != at || run.Reason != reason) && !run.State.Live() {
			if ending.Book(&before, &run); before.Attention == run.ID && !run.Unread {
				before.Attention = 0
			}
		}
	}
	if reason == task.ReasonUser {
		t.Success, t.Attention = before.Success, before.Attention
	}
	for i := range ended {
		if err := takePlaceOf(c, t, &ended[i]); err != nil {
			return err
		}
	}
	if c.SaveTask(t); len(ended) == 0 {
		return nil
	}
	return c.EachFollower(t.Name, func(later *store.Task) error {
		if later.Archived || len(c.Runs.Of(later.Key)) > 0 {
			return nil
		}
		return revive(c, later, at, task.ReasonAfter)
	})
}

// takePlaceOf gives an ended run's place in the queue to a new one.
func takePlaceOf(c *change.Change, t *store.Task, ended *task.Run) error {
	c.Tx.MarkRead(ended.ID)
	if ended.Trigger.Answers() {
		_, err := resend(c, ended.ID)
		return err
	}
	if ended.ForItem() {
		_, err := repeatItem(c, t, ended, ended.Trigger)
		return err
	}
	if c.Runs.Oldest(t.Key, queue.IsUnstarted) != nil {
		return nil
	}
	run := runs.New(c, t, ended.Trigger, 0)
	if run.QueuedAt = ended.QueuedAt; t.Follows() && ended.StartedAt == 0 && ended.Trigger != task.ByHand && ended.Trigger != task.ByQueue {
		run.Reason = task.ReasonAfter
	}
	runs.Enqueue(c, t, run)
	return runs.ReviewFollower(c, t)
}
