package engine

import (
	"time"

	"errand/core/queue"
	"errand/core/task"
)

func (e *Engine) conditions(now task.Time, zone *time.Location) queue.Conditions {
	return queue.Conditions{
		Settings: e.Settings(), Now: now, Zone: zone, Quitting: e.quitting, NoRoom: e.noRoom != "", DefaultAgent: e.found, Agents: e.agents,
		OverBudget: e.overBudget(), NoShareLeft: e.noShareLeft(), Tomorrow: e.tomorrow,
	}
}

// dispatch starts every run that may start.
func (c *Change) dispatch() error {
	for {
		g := c.runs.Under(c.conditions(c.Now, c.zone))
		ready := g.Ready()
		if len(ready) == 0 || !c.hasRoom() {
			break
		}
		for _, run := range ready {
			if c.runs.Get(run.ID) != run || g.WaitOf(run).Reason != "" {
				continue // an earlier start took what it needs
			}
			if err := c.startIfReadable(run.ID); err != nil {
				return err
			}
			if started := c.runs.Get(run.ID); started != nil {
				g.Occupy(started)
			}
			g.Conditions = c.conditions(c.Now, c.zone) // it has taken a share of the budget
		}
	}
	for run := range c.runs.Active() {
		c.wakeAt(run.WaitUntil)
		c.wakeAt(run.Deadline)
	}
	for _, agent := range c.agents {
		c.wakeAt(agent.Until)
	}
	return c.Tx.Err()
}
