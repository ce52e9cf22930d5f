package runs

import (
	"cmp"

	"errand/core/chain"
	"errand/core/ending"
	"errand/core/engine/change"
	"errand/core/message"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// End is the one way that a run ends for good. Whatever follows from that is stored with it,
// down the whole chain of tasks that follow.
func End(c *change.Change, t *store.Task, run *store.Run, state task.State, reason task.Reason, why message.Phrase) error {
	run.State, run.Reason = state, reason
	if !finish(c, t, run, why) {
		return nil
	}
	return c.EachFollower(t.Name, func(later *store.Task) error {
		follower := chain.Follower{
			Archived: later.Archived, Scheduled: later.Scheduled(), Waiting: c.Runs.Oldest(later.Key, queue.IsUnstarted), Skipped: c.Skipped[later.Key],
		}
		switch chain.Next(follower, &run.Run) {
		case chain.Enqueue:
			return AwaitEarlier(c, later)
		case chain.Reconsider:
			return ReviewFollower(c, later)
		case chain.Skip:
			return skipFollower(c, later, follower.Waiting, chain.WhySkipped(t.Name, state))
		default:
			return nil
		}
	})
}

// AwaitEarlier gives a task without a schedule a run that waits for those it follows.
func AwaitEarlier(c *change.Change, t *store.Task) error {
	run := New(c, t, task.ByAfter, 0)
	run.Reason = task.ReasonAfter
	Enqueue(c, t, run)
	return ReviewFollower(c, t)
}

// ReviewFollower lets go, holds or skips a task's run that waits for earlier tasks.
func ReviewFollower(c *change.Change, t *store.Task) error {
	waiting := c.Runs.Oldest(t.Key, chain.AwaitsEarlier)
	if waiting == nil {
		return nil
	}
	list, err := c.Tx.EarlierTasks(t.Key)
	if err != nil {
		return err
	}
	earlier := make([]chain.Earlier, len(list))
	for i, e := range list {
		earlier[i] = chain.Earlier{
			Name: e.Name, Deleted: e.Key == 0, Fresh: e.Fresh != 0, Busy: len(c.Runs.Of(e.Key)) > 0, Coming: c.Runs.Oldest(e.Key, chain.IsComing) != nil,
		}
	}
	why, skip := chain.Review(t.Scheduled(), earlier)
	if skip {
		return skipFollower(c, t, waiting, why)
	}
	run, err := c.Tx.Run(waiting.ID)
	if err != nil {
		return err
	}
	if run.SetMessage(why); why.IsZero() {
		run.Reason = task.ReasonSlot
	}
	c.SaveRun(t, run)
	return nil
}

// skipFollower ends the waiting run or, without one, records a run that never was.
func skipFollower(c *change.Change, t *store.Task, waiting *queue.Run, why message.Phrase) (err error) {
	run := New(c, t, task.ByAfter, 0)
	if waiting != nil {
		if run, err = c.Tx.Run(waiting.ID); err != nil {
			return err
		}
	}
	if c.Skipped == nil {
		c.Skipped = map[int64]bool{}
	}
	c.Skipped[t.Key] = true
	return End(c, t, run, task.Skipped, task.ReasonAfter, why)
}

// finish stores an ended run with what package ending decides, and says whether followers hear of it.
func finish(c *change.Change, t *store.Task, run *store.Run, why message.Phrase) (passOn bool) {
	run.ShownReason, run.EndedAt, run.WaitUntil = run.Verdict(), cmp.Or(run.EndedAt, c.Now), 0
	spec := c.Resolve(t.Spec)
	then := ending.Decide(ending.Facts{
		Run: &run.Run, ByAgent: run.IsAgent, Task: &t.Task, Resolved: &spec, Record: t.Record, PauseAfter: c.Settings.PauseAfterFailures, Now: c.Now,
	})
	var paused message.Phrase
	if then.Pause {
		t.Paused, paused = true, message.New("engine.paused-itself", t.Failures+1)
		c.Tx.SetPausedItself(t.Key, true)
	}
	run.Unread = then.Unread
	run.SetMessage(message.Sentences(run.Caveat(), why, paused))
	c.SaveRun(t, run)
	mended := t.Success
	if ending.Book(&t.Record, &run.Run); run.Trigger == task.BySendBack && t.Success == run.ID {
		c.Tx.CarryUse(t.Name, mended, run.ID) // it is the same work, which no follower takes up twice
	}

	told := run.Run
	if then.Pause { // that has a notice of its own
		told.SetMessage(why)
	}
	if run.Reason == task.ReasonAuth { // one notice, whatever this task's rule: the agent's other runs wait too
		then.Notify = c.Agents[run.Agent].MetFirst(run.ID)
	}
	if then.Notify {
		t.NotifiedAt = c.Now
		c.Notify(task.Notice{Kind: "ended", Task: t.Name, Title: run.Title, Run: run.ID, State: run.State, Reason: run.Verdict()}.Saying(told.Gist()))
	}
	if then.Webhook {
		c.Post(run.ID, spec.Webhook, ending.WebhookOf(&told))
	}
	if then.Pause {
		c.Notify(task.Notice{Kind: "paused", Task: t.Name, Title: run.Title, Run: run.ID}.Saying(paused))
	}
	if then.Archive && len(c.Runs.Of(t.Key)) == 0 {
		t.ArchivedAt = cmp.Or(t.ArchivedAt, c.Now)
	}
	c.SaveTask(t)
	if run.Round > 0 && c.Tx.AddResult(run.ID) {
		c.Then.Results = true
	}
	// What archiving stops is kept for now: Undo queues it again, with its item.
	if archiving := run.Reason == task.ReasonUser && t.ArchivedAt == c.Now; !archiving && c.Tx.Prune(t, c.Settings.KeepRuns, run) {
		c.Then.Sweep = true
	}
	if run.Round > 0 {
		c.Then.Ended = append(c.Then.Ended, run)
	}
	return then.PassOn
}
