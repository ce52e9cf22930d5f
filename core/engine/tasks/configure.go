package tasks

import (
	"cmp"
	"maps"
	"reflect"

	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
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
	reachesTasks := next.DailyBudget != old.DailyBudget ||
		!reflect.DeepEqual([]any{next.Defaults, next.Agents, next.Workspaces}, []any{old.Defaults, old.Agents, old.Workspaces})
	if reachesTasks {
		if err := checkAllAgainst(c, next); err != nil {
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
	if !zonesMoved && c.Runs.Len() == 0 {
		return next, nil
	}
	return next, c.EachTask(func(t *store.Task) error {
		if zonesMoved && c.Times(t).FollowZone() {
			c.SaveTask(t)
		}
		return runs.ReissueTicket(c, t)
	})
}

// checkAllAgainst lets pass what could not run under the present settings either.
func checkAllAgainst(c *change.Change, next *settings.Settings) error {
	broken := func(spec task.Spec) error {
		if err := checkAgainst(next, spec, c.DefaultAgent()); err != nil && checkAgainst(c.Settings, spec, c.DefaultAgent()) == nil {
			return err
		}
		return nil
	}
	if err := broken(task.Spec{Prompt: "any"}); err != nil {
		return task.Refuse(task.Invalid, "define.settings-break-agent", err)
	}
	return c.Tx.EachTask(func(t *store.Task) error { return inspect.Breaks(t, broken(t.Spec)) })
}
