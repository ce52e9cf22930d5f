package runs

import (
	"slices"

	"errand/core/engine/change"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// Stop ends a waiting run at once, and has a running one's supervisor asked to.
func Stop(c *change.Change, id int64, reason task.Reason) error {
	run, t, err := c.RunAndTask(id)
	if err != nil {
		return err
	}
	if run.State == task.Pending {
		return StopBetweenRounds(c, t, run, reason)
	}
	if run.Stop == "" {
		run.Stop = reason
		c.SaveRun(t, run)
	}
	c.Then.Stop = append(c.Then.Stop, run)
	return nil
}

// StopAll stops runs for the user.
func StopAll(c *change.Change, live []*queue.Run) error {
	for _, run := range slices.Clone(live) { // stopping one changes the queue's lists
		if err := Stop(c, run.ID, task.ReasonUser); err != nil {
			return err
		}
	}
	return nil
}

// StopBetweenRounds ends a run that has no process.
func StopBetweenRounds(c *change.Change, t *store.Task, run *store.Run, reason task.Reason) error {
	why := message.New("engine.stopped-unstarted")
	if run.Round > 0 {
		why = outcome.StopMessage(reason)
		c.Then.Abandoned = append(c.Then.Abandoned, run.ID)
	} else if reason == task.ReasonDeadline {
		why = message.New("engine.deadline-unstarted")
	}
	return End(c, t, run, task.Stopped, reason, why)
}
