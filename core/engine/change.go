package engine

import (
	"os"
	"time"

	"errand/core/store"
	"errand/core/task"
	"errand/core/upkeep"
)

// Change is one transaction's worth of planning. Its methods refuse before they write, so
// a refusal leaves nothing half done.
type Change struct {
	*Engine
	Tx  *store.Tx
	Now task.Time

	zone     *time.Location
	tasks    map[int64]*store.Task // one copy of each, so that no step undoes another's
	skipped  map[int64]bool        // the tasks that a chain has skipped
	effects  []func()              // done after the commit
	stopping []*store.Run          // asked to stop even if the commit fails: one of them may be filling the disk
	wake     task.Time             // when the next pass is needed
}

// Settle does everything that is due. Do calls it last; call it sooner to see its outcome.
func (c *Change) Settle() error {
	if c.wake != 0 {
		return nil
	}
	c.wake = c.Now.Add(longestNap)
	for _, pass := range []func() error{c.checkRoom, c.followClock, c.countSpending, c.enforceDeadlines, c.fireDue, c.dispatch, c.noticeSlowRuns, c.scheduleUpkeep} {
		if err := pass(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Change) wakeAt(at task.Time) {
	if at > c.Now && at < c.wake {
		c.wake = at
	}
}

func (c *Change) afterCommit(effect func()) { c.effects = append(c.effects, effect) }

// Task gets a task by name or id.
func (c *Change) Task(name string) (*store.Task, error) {
	t, err := c.Tx.Task(name)
	if err != nil {
		return nil, err
	}
	return c.own(t), nil
}

func (c *Change) own(t *store.Task) *store.Task {
	if known := c.tasks[t.Key]; known != nil {
		return known
	}
	c.tasks[t.Key] = t
	return t
}

// runAndTask loads a run and its task.
func (c *Change) runAndTask(id int64) (*store.Run, *store.Task, error) {
	run, err := c.Tx.Run(id)
	if err != nil {
		return nil, nil, err
	}
	if t := c.tasks[run.TaskKey]; t != nil {
		return run, t, nil
	}
	t, err := c.Task(run.Task)
	return run, t, err
}

func (c *Change) saveTask(t *store.Task) {
	t.Archived = t.ArchivedAt != 0
	c.Tx.SaveTask(t)
	for _, run := range c.runs.Of(t.Key) {
		run.TaskHeld = t.Paused || t.NeedsApproval
	}
}

// touch saves a task that the user has changed.
func (c *Change) touch(t *store.Task) {
	t.UpdatedAt = max(c.Now, t.UpdatedAt+1) // an approval relies on it changing each time
	c.saveTask(t)
}

// newRun is a waiting run that has not been saved yet.
func (c *Change) newRun(t *store.Task, trigger task.Trigger, scheduledFor task.Time) *store.Run {
	return &store.Run{Run: task.Run{
		TaskKey: t.Key, Task: t.Name, Title: t.Heading(), State: task.Pending, Reason: task.ReasonSlot,
		Trigger: trigger, ScheduledFor: scheduledFor, QueuedAt: c.Now,
	}}
}

// enqueue adds a run that waits for its turn.
func (c *Change) enqueue(t *store.Task, run *store.Run) {
	c.issueTicket(run, c.snapshot(t))
	c.saveRun(t, run)
}

func (c *Change) saveRun(t *store.Task, run *store.Run) {
	if run.ID != 0 {
		c.Tx.SaveRun(run)
	} else {
		run.ID = c.nextRunID()
		c.Tx.AddRun(run)
		t.LastRunID = run.ID
	}
	c.runs.Put(run.Live(t))
}

// nextRunID passes over ids that have a folder: after a backup has been restored, those
// hold other runs' results.
func (c *Change) nextRunID() int64 {
	for {
		c.lastRun++
		if _, err := os.Lstat(c.Home.Run(c.lastRun)); err != nil {
			return c.lastRun
		}
	}
}

// Notify puts a notice in the outbox, if there is a desktop to show it.
func (c *Change) Notify(notice task.Notice) {
	if c.Alert == nil || !c.Settings().Notifications {
		return
	}
	if notice.Task != "" {
		if t, err := c.Task(notice.Task); err == nil {
			notice.Title = t.Label()
		}
	}
	c.post(notice.Run, "", notice)
}

func (c *Change) post(run int64, url string, body any) {
	c.Tx.Post(run, url, body)
	c.afterCommit(c.Posted.Tick)
}

// scheduleUpkeep rides on the passes, so that upkeep needs no timer of its own.
func (c *Change) scheduleUpkeep() error {
	if c.nextUpkeep.Sub(c.Now) <= 0 || c.nextUpkeep.Sub(c.Now) > upkeep.Interval {
		c.nextUpkeep = c.Now.Add(upkeep.Interval)
		c.afterCommit(c.upkeep.Hourly)
	}
	return nil
}
