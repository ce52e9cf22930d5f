package due

import (
	"time"

	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/task"
)

// A clock set back by more than this was wrong before, so times planned by it are void.
// After a smaller step the stored times stand, and nothing runs twice.
const correction = 3 * time.Hour

// FollowClock replans after the clock was corrected or the system changed zone.
func FollowClock(c *change.Change) error {
	if c.LastPass == 0 || c.LastPass.Sub(c.Now) > correction {
		tasks, err := c.Tx.TasksPlannedAfter(c.Now.Add(correction))
		if err != nil {
			return err
		}
		for i := range tasks {
			t := c.Own(&tasks[i])
			c.Times(t).FollowClock()
			c.SaveTask(t)
		}
	}
	c.Watching = min(c.Watching, c.Now)
	if !c.SaveZone() {
		return nil
	}
	return runs.BeginReplan(c, change.Replan{ZonesMoved: c.Now})
}

// EnforceDeadlines stops what is past its deadline, also if that moment was slept through.
func EnforceDeadlines(c *change.Change) error {
	for run := range c.Runs.Active() {
		if run.Deadline != 0 && run.Deadline <= c.Now && run.Stop == "" {
			if err := runs.Stop(c, run.ID, task.ReasonDeadline); err != nil {
				return err
			}
		}
	}
	return nil
}
