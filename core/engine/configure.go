package engine

import (
	"cmp"
	"maps"
	"reflect"

	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Survey is what the disk had to say of a change to the settings, just before saving.
type Survey struct {
	Err   error  // why the change cannot be saved
	agent string // the default one under the new settings, if that may have changed
}

// Survey looks at the folders and programs that new settings lead to. Like Inspect, it may
// not be called from inside a change.
func (e *Engine) Survey(next *settings.Settings) (seen Survey) {
	old := e.Settings()
	if !reflect.DeepEqual(next.Agents, old.Agents) {
		seen.agent = e.installedAgent(next)
	}
	if reflect.DeepEqual([]any{next.Defaults, next.Workspaces}, []any{old.Defaults, old.Workspaces}) {
		return seen
	}
	seen.Err = e.Store.EachTask(func(t *store.Task) error {
		now, before := next.Resolve(t.Spec, ""), old.Resolve(t.Spec, "")
		if t.Archived || !task.Value(now.Worktree) || task.Value(before.Worktree) && now.Workdir == before.Workdir || next.CheckNames(t.Spec) != nil {
			return nil
		} else if now.Workdir == "" {
			return breaks(t, errNoRepository)
		}
		found, err := findCheckout(e.Folder(&now))
		if err == nil && !found.inGit {
			err = errNoRepository
		}
		return breaks(t, err)
	})
	return seen
}

func breaks(t *store.Task, cause error) error {
	if cause == nil || t.Archived {
		return nil
	}
	return task.Errorf(task.Invalid, "the task %s could not run with these settings, so change or archive it first: %v", t.Name, cause)
}

// Configure changes settings, at once. A change that would leave a task unable to run is refused.
func (c *Change) Configure(values map[string]any, seen Survey) (*settings.Settings, error) {
	old := c.Settings()
	next, err := old.With(values)
	if err = cmp.Or(err, seen.Err); err != nil {
		return nil, err
	}
	reachesTasks := next.DailyBudget != old.DailyBudget ||
		!reflect.DeepEqual([]any{next.Defaults, next.Agents, next.Workspaces}, []any{old.Defaults, old.Agents, old.Workspaces})
	if reachesTasks {
		if err := c.checkTasksAgainst(next); err != nil {
			return nil, err
		}
	}
	c.Tx.Save(keySettings, next)
	c.settings.Store(next)
	if old.Paused && !next.Paused {
		c.watching = c.Now
	}
	if !reachesTasks {
		return next, nil
	}
	c.found = cmp.Or(seen.agent, c.found)
	zonesMoved := next.Defaults.Timezone != old.Defaults.Timezone || next.Defaults.Workdir != old.Defaults.Workdir ||
		!maps.EqualFunc(next.Workspaces, old.Workspaces, func(a, b task.Spec) bool { return a.Timezone == b.Timezone })
	if !zonesMoved && c.runs.Len() == 0 {
		return next, nil
	}
	return next, c.Tx.EachTask(func(t *store.Task) error {
		if known := c.tasks[t.Key]; known != nil {
			t = known
		}
		if zonesMoved {
			c.replanCron(t)
		}
		return c.reissueTickets(t)
	})
}

func (c *Change) checkTasksAgainst(next *settings.Settings) error {
	check := func(s *settings.Settings, spec task.Spec) error {
		return cmp.Or(checkAgainst(s, spec, c.defaultAgent()), checkCopyFields(s, spec))
	}
	broken := func(spec task.Spec) error {
		if err := check(next, spec); err != nil && check(c.Settings(), spec) == nil {
			return err
		}
		return nil
	}
	if err := broken(task.Spec{Prompt: "any"}); err != nil {
		return task.Errorf(task.Invalid, "no task could use the default agent with these settings: %v", err)
	}
	return c.Tx.EachTask(func(t *store.Task) error { return breaks(t, broken(t.Spec)) })
}
