// Package polls runs a task's each line and gives every new item its run. A poll is stored before
// it starts, and its items are marked as seen in the change that makes their runs, so a crash
// at any instant repeats no item and loses none.
package polls

import (
	"crypto/rand"

	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/item"
	"errand/core/outcome"
	"errand/core/store"
	"errand/core/task"
)

// Begin starts a poll, unless one is under way: that one will find the same.
func Begin(c *change.Change, t *store.Task) error {
	poll, err := c.Tx.Poll(t.Key)
	if err == nil && poll.Current == "" {
		poll.Current = rand.Text()
		c.Tx.SavePoll(t.Key, poll)
		launch(c, t, poll.Current, false)
	}
	return err
}

// BeginOnce starts the one poll that a task without a schedule gets unasked, as soon as it may run.
func BeginOnce(c *change.Change, t *store.Task) error {
	if !t.Polls() || t.Scheduled() || !t.Active() {
		return nil
	}
	if poll, err := c.Tx.Poll(t.Key); err != nil || poll.Last.At != 0 {
		return err
	}
	return Begin(c, t)
}

// Adopt takes up the polls that an earlier start of the app left behind.
func Adopt(c *change.Change, left []store.CurrentPoll) error {
	for _, poll := range left {
		t, err := c.Tx.TaskByID(poll.ID)
		if err != nil {
			return err
		} else if t != nil {
			launch(c, t, poll.Current, true)
		}
	}
	return nil
}

func launch(c *change.Change, t *store.Task, id string, adopted bool) {
	c.Then.Polls = append(c.Then.Polls, change.Poll{ID: id, Task: t.Key, Snapshot: c.Snapshot(t.ID, t.Spec), Adopted: adopted})
}

// Cancel ends a poll that is under way, and says whether there was one. What it printed does not count.
func Cancel(c *change.Change, t *store.Task) (was bool, err error) {
	poll, err := c.Tx.Poll(t.Key)
	if poll.Current == "" {
		return false, err
	}
	c.Then.StopPolls = append(c.Then.StopPolls, poll.Current)
	c.Tx.SavePoll(t.Key, store.Poll{Last: poll.Last})
	return true, nil
}

// Redefine follows an edit. What a former line found is not what the user wants now, but what has been seen stays seen.
func Redefine(c *change.Change, t *store.Task, old *task.Spec) error {
	changed := old.Each != t.Each || old.Workdir != t.Workdir
	if !old.Polls() || !changed && !t.NeedsApproval {
		return nil
	}
	_, err := Cancel(c, t)
	if changed {
		c.Tx.DropHeldItems(t.Key)
		c.Tx.SavePoll(t.Key, store.Poll{})
	}
	return err
}

// Hold stores some of a poll's new items ahead of Record, for one that has too many for one change.
func Hold(c *change.Change, done change.Poll, fresh []item.Item) error {
	poll, err := c.Tx.Poll(done.Task)
	if poll.Current == done.ID {
		for _, it := range fresh {
			c.Tx.HoldItem(done.Task, it)
		}
	}
	return err
}

// Record stores the end of a poll. fresh are those of its items that were neither seen nor held a moment ago.
func Record(c *change.Change, done change.Poll, polled outcome.Polled, fresh, held []item.Item) error {
	t, err := c.Tx.TaskByID(done.TaskID)
	if t == nil {
		return err
	}
	t = c.Own(t)
	poll, err := c.Tx.Poll(t.Key)
	if err != nil || poll.Current != done.ID {
		return err
	}
	if polled.CutOff && done.Adopted { // the machine went down under it
		c.Tx.SavePoll(t.Key, store.Poll{Last: poll.Last})
		return Begin(c, t)
	}
	now := task.Poll{At: max(c.Now, poll.Last.At+1), Listed: len(polled.Items)} // callers wait for the time to change
	if polled.Failure.IsZero() {
		if t.Attention == poll.Last.FailedRun {
			t.Attention = 0
		}
		err = startItems(c, t, &now, fresh, held)
	} else {
		now.Held, now.FailedRun = poll.Last.Held, poll.Last.FailedRun
		if now.FailedRun == 0 {
			now.FailedRun, err = reportFailure(c, t, polled)
		}
	}
	now.Conclude(polled.Failure)
	c.Tx.SavePoll(t.Key, store.Poll{Last: now})
	c.SaveTask(t)
	return err
}

// startItems queues the items that have waited longest, up to the cap.
func startItems(c *change.Change, t *store.Task, now *task.Poll, fresh, held []item.Item) error {
	for _, it := range fresh {
		c.Tx.HoldItem(t.Key, it)
	}
	next, count, err := c.Tx.HeldItems(t.Key, item.Cap(&t.Spec))
	for _, it := range item.Latest(next, held) {
		now.Runs = append(now.Runs, runs.EnqueueItem(c, t, task.ByItem, it, false).ID)
	}
	now.Held = count - len(next)
	return err
}

func reportFailure(c *change.Change, t *store.Task, polled outcome.Polled) (int64, error) {
	run := runs.New(c, t, task.ByPoll, 0)
	err := runs.End(c, t, run, task.Failed, task.ReasonGate, polled.Failure)
	c.Tx.SaveDetails(run.ID, &store.Details{Output: polled.Output})
	return run.ID, err
}
