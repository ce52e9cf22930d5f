package tasks

import (
	"cmp"
	"slices"

	"errand/core/engine/change"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/report"
	"errand/core/store"
	"errand/core/task"
)

// Import stores a task from another scheduler, paused and with its history. Nothing is
// notified, and no webhook is called.
func Import(c *change.Change, r ops.ImportedTask) (ops.ImportedReply, error) {
	if r.ID == "" || len(r.ID) > 256 {
		return ops.ImportedReply{}, task.RefuseField("id", "define.import-id")
	}
	if known, err := c.Tx.TaskByID(r.ID); err != nil {
		return ops.ImportedReply{}, err
	} else if known != nil {
		return ops.ImportedReply{Name: known.Name, Known: true}, nil
	}
	spec, err := patched(c, task.Spec{}, r.Task)
	if err == nil {
		err = cmp.Or(checkCopyFields(c.Settings, spec), checkHistory(r.Runs))
	}
	if err == nil {
		spec.Name, err = c.Tx.FreeName(cmp.Or(spec.Name, task.Slug(spec.Heading())))
	}
	if err == nil {
		err = checkAfter(c, &spec, spec.Name)
	}
	if err != nil || r.DryRun {
		return ops.ImportedReply{Name: spec.Name}, err
	}
	t := &store.Task{Task: task.Task{ID: r.ID, CreatedAt: cmp.Or(r.CreatedAt, c.Now), Paused: true, LastTriggeredAt: r.LastTriggeredAt}}
	if err := save(c, t, spec, false); err != nil {
		return ops.ImportedReply{}, err
	}
	switch {
	case t.TriggerKind() == task.OnAt && r.LastTriggeredAt != 0 && r.NextRunAt == 0:
		t.NextRunAt = 0
	case t.TriggerKind() != task.OnCron && t.Scheduled():
		t.NextRunAt = cmp.Or(r.NextRunAt, t.NextRunAt)
	}
	if r.Archived {
		t.ArchivedAt = c.Now
	}
	for _, past := range r.Runs[max(0, len(r.Runs)-c.Settings.KeepRuns):] {
		if err := importRun(c, t, past); err != nil {
			return ops.ImportedReply{}, err
		}
	}
	c.SaveTask(t)
	if r.Queued && !r.Archived {
		err = join(c, t)
	}
	return ops.ImportedReply{Name: t.Name}, err
}

func checkHistory(runs []ops.RunWithOutput) error {
	for _, run := range runs {
		if run.State.Live() || !slices.Contains(task.Reasons[run.State], run.Reason) {
			return task.RefuseField("runs", "define.import-ending", message.Quote(string(run.State), 20), message.Quote(string(run.Reason), 20))
		}
	}
	return nil
}

func importRun(c *change.Change, t *store.Task, past ops.RunWithOutput) error {
	run := &store.Run{Run: past.Run, Ticket: queue.Ticket{IsAgent: t.IsAgent()}}
	run.ID, run.TaskKey, run.Trigger = 0, t.Key, cmp.Or(run.Trigger, task.BySchedule)
	run.EndedAt = cmp.Or(run.EndedAt, run.StartedAt, c.Now)
	run.QueuedAt = cmp.Or(run.QueuedAt, run.StartedAt, run.EndedAt)
	if repeated, err := c.Tx.HasRunFor(t.Key, run.ScheduledFor); err != nil {
		return err
	} else if repeated {
		run.ScheduledFor = 0
	}
	details := store.Details{Output: past.Output}
	if t.IsAgent() {
		details.Words = past.Output
	}
	run.Summary = cmp.Or(run.Summary, report.Summary(details.Words, details.Output, t.IsAgent()))
	c.SaveRun(t, run)
	if past.Output != "" {
		c.Tx.SaveDetails(run.ID, &details)
	}
	c.Tx.Spend(run.EndedAt, "", store.SpendingOf(&run.Run))
	c.RecountDay()
	if run.NeedsUser() && run.Unread {
		t.Attention = run.ID
	} else if run.Succeeded() {
		t.Attention = 0
	}
	return nil
}
