package runs

import (
	"cmp"

	"errand/core/engine/change"
	"errand/core/store"
	"errand/core/task"
)

// How many tasks, and how many rows of history, one step of a replan takes.
const stepTasks, stepRows = 64, 400

// BeginReplan has every task follow a change, and takes the first step, which in most homes is the last.
func BeginReplan(c *change.Change, next change.Replan) error {
	unfinished := task.Value(c.Replan)
	next.ZonesMoved, next.Rename = cmp.Or(next.ZonesMoved, unfinished.ZonesMoved), cmp.Or(next.Rename, unfinished.Rename)
	c.SaveReplan(&next)
	return ContinueReplan(c)
}

// ContinueReplan takes the next step, if there is one.
func ContinueReplan(c *change.Change) error {
	r := c.Replan
	if r == nil {
		return nil
	}
	if r.Task != store.Finished {
		page, more, err := c.Tx.FewTasksAfter(r.Task, stepTasks)
		for i := 0; i < len(page) && err == nil; i++ {
			renamed := r.Rename.Follow(&page[i].Spec)
			t := c.Own(&page[i])
			r.Rename.Follow(&t.Spec) // this change may have read it before the rename
			if _, err = CatchUp(c, t); renamed {
				c.Tx.SaveDefinition(t)
				c.Touch(t)
			}
			r.Task = t.Key
		}
		if err != nil || more {
			return err
		}
		r.Task = store.Finished
	}
	if r.Rename.IsPreset {
		r.Run = c.Tx.RenameAgentOfRuns(r.Rename.From, r.Rename.To, r.Run, stepRows)
		if r.Run == store.Finished {
			r.Tally = c.Tx.RenameAgentOfTallies(r.Rename.From, r.Rename.To, r.Tally, stepRows)
		}
		if r.Tally != store.Finished {
			return nil
		}
	}
	c.SaveReplan(nil)
	return nil
}

// CatchUp brings a task in line with a replan that has not reached it, and says whether its next
// time has moved. Call it before acting on the task's time or tickets.
func CatchUp(c *change.Change, t *store.Task) (moved bool, err error) {
	r := c.Replan
	if r == nil || t.Key <= r.Task {
		return false, nil
	}
	if r.ZonesMoved != 0 {
		times := c.Times(t)
		times.Now = min(c.Now, max(r.ZonesMoved, t.UpdatedAt, t.LastTriggeredAt)) // so that no time is lost while the replan is on its way
		if moved = times.FollowZone(); moved {
			c.SaveTask(t)
		}
	}
	return moved, ReissueTicket(c, t)
}
