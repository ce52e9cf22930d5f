// Package runs takes a run into the queue and out of it for good: its ticket, its end, and
// what that means for the tasks that follow. What happens in between is package dispatch's.
package runs

import (
	"cmp"
	"slices"

	"errand/core/engine/change"
	"errand/core/engine/work"
	"errand/core/queue"
	"errand/core/reach"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// New is a waiting run that has not been saved yet.
func New(c *change.Change, t *store.Task, trigger task.Trigger, scheduledFor task.Time) *store.Run {
	return &store.Run{Run: task.Run{
		TaskKey: t.Key, Task: t.Name, Title: t.Heading(), State: task.Pending, Reason: task.ReasonSlot,
		Trigger: trigger, ScheduledFor: scheduledFor, QueuedAt: c.Now,
	}}
}

// Unstarted loads the run that edits to a task still reach, or gives nil. There is at most one.
func Unstarted(c *change.Change, t *store.Task) (*store.Run, error) {
	if live := c.Runs.Oldest(t.Key, queue.IsUnstarted); live != nil {
		return c.Tx.Run(live.ID)
	}
	return nil, nil
}

// Enqueue adds a run that waits for its turn.
func Enqueue(c *change.Change, t *store.Task, run *store.Run) {
	IssueTicket(c, run, c.Snapshot(t.ID, t.Spec))
	c.SaveRun(t, run)
}

// IssueTicket gives a run that has not started its place in the queue.
func IssueTicket(c *change.Change, run *store.Run, s *work.Snapshot) {
	spec := &s.Spec
	delete(c.Accounts, run.ID) // it may have been given a key of its own
	run.Ticket = queue.Ticket{
		IsAgent: spec.IsAgent(), Fallback: spec.Fallback, Priority: spec.Priority, Difficulty: spec.Difficulty,
		Deadline: timetable.Deadline(spec, c.Zone, run.ScheduledFor),
	}
	if run.Agent = spec.Agent; s.DefaultAgent {
		run.Agent = ""
	}
	if !work.SharesFolder(spec) {
		return
	}
	// Agents take turns in a checkout. The disk may hang, so the ticket has the checkout as it
	// was last seen, and is put right afterwards. Only a folder never seen makes a run wait for that.
	root := KnownRoot(c, s.Folder)
	run.Folder = cmp.Or(root, s.Folder)
	if root == "" && run.Reason == task.ReasonSlot {
		run.Reason, run.WaitUntil = task.ReasonFolder, c.Now.Add(2*reach.Limit)
	}
	if root == "" || run.ID == 0 {
		c.Then.Locate = append(c.Then.Locate, change.Root{Folder: s.Folder, Checkout: root})
	}
}

// ReissueTicket brings a task's waiting runs in line with its definition and the settings.
func ReissueTicket(c *change.Change, t *store.Task) error {
	for _, live := range slices.Clone(c.Runs.Of(t.Key)) {
		if !queue.IsEditable(live) {
			continue
		}
		run, err := c.Tx.Run(live.ID)
		if err != nil {
			return err
		}
		before, s := run.Live(t), c.Snapshot(t.ID, t.Spec)
		if run.ForItem() {
			if queue.ByHand(live) && t.NeedsApproval { // the user asked for the task as it was
				run.Trigger = task.ByQueue
			}
			Assign(run, run.ItemKey, run.Item, &s.Spec)
		}
		if IssueTicket(c, run, s); run.Live(t) != before {
			c.SaveRun(t, run)
		}
	}
	return nil
}
