package tasks

import (
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// RenameSetting renames a preset or a workspace. Its tasks follow, and so does a preset's history.
func RenameSetting(c *change.Change, key, to string) (*settings.Settings, error) {
	next, r, err := c.Settings.Renamed(key, to)
	if err != nil || r.From == r.To {
		return next, err
	}
	for run := range c.Runs.All() { // its snapshot has the old name
		if r.IsPreset && !queue.IsUnstarted(run) && (run.Agent == r.From || run.Fallback == r.From) {
			return nil, task.Refuse(task.Conflict, "settings.rename-under-way", r.From)
		}
	}
	c.SaveSettings(next)
	err = c.EachTask(func(t *store.Task) error {
		if r.Follow(&t.Spec) {
			c.Tx.SaveDefinition(t)
			c.Touch(t)
		}
		return runs.ReissueTicket(c, t)
	})
	if !r.IsPreset {
		return next, err
	}
	c.Tx.RenameAgent(r.From, r.To)
	if known, ok := c.Agents[r.From]; ok {
		delete(c.Agents, r.From)
		c.SaveAgent(r.To, known)
	}
	return next, err
}
