package tasks

import (
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/task"
)

// RenameSetting renames a preset or a workspace. Its tasks follow, and so does a preset's history.
// No earlier rename may be under way.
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
	if known, ok := c.Agents[r.From]; ok && r.IsPreset {
		delete(c.Agents, r.From)
		c.SaveAgent(r.To, known)
	}
	return next, runs.BeginReplan(c, change.Replan{Rename: r})
}
