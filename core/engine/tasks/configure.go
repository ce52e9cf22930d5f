package tasks

import (
	"cmp"
	"maps"
	"reflect"

	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Configure changes settings, at once. A change that would leave a task unable to run is refused.
func Configure(c *change.Change, values map[string]any, seen inspect.Survey) (*settings.Settings, error) {
	old := c.Settings
	next, err := old.With(values)
	if err = cmp.Or(err, seen.Err); err != nil {
		return nil, err
	}
	reachesTasks := ReachesTasks(old, next)
	if reachesTasks {
		each := c.Tx.EachTask
		if seen.Vetted {
			each = savedMeanwhile(c)
		}
		if err := Vet(each, old, next, c.DefaultAgent()); err != nil {
			return nil, err
		}
	}
	c.SaveSettings(next)
	c.FollowChannels(old)
	if old.Paused && !next.Paused {
		c.Watching = c.Now
	}
	if !reachesTasks {
		return next, nil
	}
	c.FoundAgent = cmp.Or(seen.Agent, c.FoundAgent)
	zonesMoved := next.Defaults.Timezone != old.Defaults.Timezone || next.Defaults.Workdir != old.Defaults.Workdir ||
		!maps.EqualFunc(next.Workspaces, old.Workspaces, func(a, b task.Spec) bool { return a.Timezone == b.Timezone })
	switch {
	case zonesMoved:
		return next, runs.BeginReplan(c, change.Replan{ZonesMoved: c.Now})
	case c.Runs.Len() > 0:
		return next, runs.BeginReplan(c, change.Replan{})
	}
	return next, nil
}

// ReachesTasks is true if a change of settings bears on what tasks do.
func ReachesTasks(old, next *settings.Settings) bool {
	return next.DailyBudget != old.DailyBudget ||
		!reflect.DeepEqual([]any{next.Defaults, next.Agents, next.Workspaces}, []any{old.Defaults, old.Agents, old.Workspaces})
}

// Vet refuses settings that would leave a task unable to run. It lets pass what could not run under the old ones either.
func Vet(each func(visit func(*store.Task) error) error, old, next *settings.Settings, defaultAgent string) error {
	broken := func(spec task.Spec) error {
		if err := checkAgainst(next, spec, defaultAgent); err != nil && checkAgainst(old, spec, defaultAgent) == nil {
			return err
		}
		return nil
	}
	if err := broken(task.Spec{Prompt: "any"}); err != nil {
		return task.Refuse(task.Invalid, "define.settings-break-agent", err)
	}
	return each(func(t *store.Task) error { return inspect.Breaks(t, broken(t.Spec)) })
}

// savedMeanwhile visits the tasks that may have changed since they were vetted.
func savedMeanwhile(c *change.Change) func(func(*store.Task) error) error {
	return func(visit func(*store.Task) error) error {
		for id := range c.Saved {
			t, err := c.Tx.TaskByID(id)
			if t != nil {
				err = visit(t)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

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
