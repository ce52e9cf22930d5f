package tasks

import (
	"cmp"
	"slices"

	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// save stores a checked definition, and brings the task's times and waiting run in line.
func save(c *change.Change, t *store.Task, spec task.Spec, byAssistant bool) error {
	old := t.Spec
	t.Spec = spec
	c.Tx.SaveDefinition(t)
	c.Own(t)
	if old.Follows() || t.Follows() {
		c.Tx.SaveFollows(t, t.Scheduled() && t.LastRunID == 0)
	}
	if timetable.Same(&old, &spec) {
		c.Times(t).FollowZone()
	} else {
		c.Times(t).Begin()
	}
	if byAssistant {
		why := c.Settings.WhyApprove(spec)
		if t.NeedsApproval = !why.IsZero(); t.NeedsApproval {
			c.Notify(task.Notice{Kind: "approval", Task: t.Name, Title: t.Heading()}.Saying(message.New("define.assistant-asks", why)))
		}
	}
	c.Touch(t)
	if err := redirect(c, t, &old); err != nil {
		return err
	}
	if err := cmp.Or(runs.ReissueTicket(c, t), polls.Redefine(c, t, &old)); err != nil {
		return err
	}
	return runs.ReviewFollower(c, t)
}

// redirect deals with a run that has not started, and whose task has been changed under it.
func redirect(c *change.Change, t *store.Task, old *task.Spec) error {
	run, err := runs.Unstarted(c, t)
	if run == nil {
		return err
	}
	switch waiting := c.Runs.Get(run.ID); {
	case t.Polls(): // it has no item
		return runs.End(c, t, run, task.Skipped, task.ReasonUser, message.New("item.polls-since"))
	case queue.ByHand(waiting) && t.NeedsApproval: // the user asked for the task as it was
		run.Trigger = task.ByQueue
	case queue.FromQueue(waiting) && t.Scheduled() && !old.Scheduled(): // it should not run from the queue too
		return runs.End(c, t, run, task.Skipped, task.ReasonUser, message.New("define.scheduled-since"))
	case queue.FromQueue(waiting) && t.TriggerKind() == task.OnAfter && !slices.Equal(t.After, old.After):
		run.Trigger, run.Reason = task.ByAfter, task.ReasonAfter
	default:
		return nil
	}
	c.SaveRun(t, run)
	return nil
}

// join gives a run to a task that nothing else would start, unless it has one waiting or must be given input.
func join(c *change.Change, t *store.Task) error {
	switch kind := t.TriggerKind(); {
	case kind == task.OnQueue && t.Polls() && t.Active():
		return polls.Begin(c, t)
	case t.Polls(), c.Runs.Oldest(t.Key, queue.IsUnstarted) != nil:
	case kind == task.OnAfter:
		return runs.AwaitEarlier(c, t)
	case kind == task.OnQueue && runs.LacksInput(&t.Spec).IsZero():
		runs.Enqueue(c, t, runs.New(c, t, task.ByQueue, 0))
	}
	return nil
}
