// Package tasks is what the user does to tasks: defining them, acting on them, and changing
// the settings that they run under. Whether an action is allowed is task.Permit's to say.
package tasks

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"errand/core/chain"
	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/round"
	"errand/core/schedule"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// Admit refuses what an inspection found fault with, and otherwise keeps what it saw.
func Admit(c *change.Change, seen inspect.Folder) error {
	if seen.Root == "" {
		return seen.Err
	}
	return runs.SaveRoot(c, seen.Path, seen.Root)
}

// Check applies a patch to a definition, validates the result and gives it ready to
// store. What needs the disk is left to package inspect.
func Check(c *change.Change, old task.Spec, patch task.Patch) (task.Spec, error) {
	spec, err := runnable(c, old, patch)
	if err == nil {
		err = checkZoneChange(c, old, spec)
	}
	if err == nil && !slices.Equal(spec.After, old.After) {
		err = checkAfter(c, &spec, cmp.Or(old.Name, spec.Name))
	}
	return spec, err
}

// checkZoneChange refuses to have a one-shot fire at once just because its time is read in another zone.
func checkZoneChange(c *change.Change, old, spec task.Spec) error {
	was, at := timetable.Instant(&old), timetable.Instant(&spec)
	if was == 0 || at == 0 || at == was || at > c.Now {
		return nil
	}
	old, spec = c.Resolve(old), c.Resolve(spec)
	from, to := timetable.Zone(&old, c.Zone), timetable.Zone(&spec, c.Zone)
	const onTheClock = "2006-01-02 15:04"
	if from.String() == to.String() || was.Std().In(from).Format(onTheClock) != at.Std().In(to).Format(onTheClock) {
		return nil
	}
	return task.RefuseField("at", "action.passed-in-zone", to.String())
}

// runnable checks all but the definition's relation to other tasks.
func runnable(c *change.Change, old task.Spec, patch task.Patch) (task.Spec, error) {
	spec, err := patched(c, old, patch)
	if err == nil {
		err = checkAgainst(c.Settings, spec, c.DefaultAgent())
	}
	return spec, err
}

// patched checks what needs neither the settings nor the disk.
func patched(c *change.Change, spec task.Spec, patch task.Patch) (task.Spec, error) {
	name := spec.Name
	if err := spec.Apply(patch); err != nil {
		return spec, err
	}
	spec.Name = cmp.Or(spec.Name, name)
	if err := spec.Validate(); err != nil || spec.At == "" {
		return spec, err
	}
	resolved := c.Resolve(spec)
	at, err := schedule.ParseTime(spec.At, c.Now.Std().In(timetable.Zone(&resolved, c.Zone)))
	if err != nil {
		return spec, task.Blame("at", err)
	}
	spec.At = at.Format(time.RFC3339Nano)
	return spec, nil
}

// checkAgainst refuses a definition that cannot run under the given settings.
func checkAgainst(s *settings.Settings, spec task.Spec, defaultAgent string) error {
	if err := s.CheckNames(spec); err != nil {
		return err
	}
	return cmp.Or(round.Validate(s.Resolve(spec, defaultAgent), s), checkCopyFields(s, spec))
}

// checkCopyFields refuses what would silently do nothing. Inherited values are passed over instead.
func checkCopyFields(s *settings.Settings, spec task.Spec) error {
	if spec.Base+spec.Setup == "" && !spec.LandsUnasked() || task.Value(s.Resolve(spec, "").Worktree) {
		return nil
	}
	field := "land"
	if spec.Base != "" {
		field = "base"
	} else if spec.Setup != "" {
		field = "setup"
	}
	return task.RefuseField(field, "define.copy-only", field)
}

// CheckNameFree refuses a name that a task other than t has.
func CheckNameFree(c *change.Change, t *store.Task, name string) error {
	other, err := c.Tx.FindTask(name)
	if other != nil && other.Key != t.Key {
		return nameTaken(other.Name)
	}
	return err
}

func nameTaken(name string) error {
	return task.Refusal(task.Exists, message.New("common.about", "name", message.New("define.name-taken", strconv.Quote(name)))).Of("name")
}

func checkAfter(c *change.Change, spec *task.Spec, self string) error {
	names, err := chain.Check(graph{c.Tx}, self, spec.After)
	if len(names) > 0 {
		spec.After = names
	}
	return err
}

// graph is the stored tasks as a chain.Graph.
type graph struct{ tx *store.Tx }

func (g graph) Find(name string) (chain.Link, error) {
	t, err := g.tx.FindTask(name)
	if t == nil {
		return chain.Link{}, err
	}
	return chain.Link{Name: t.Name, Key: t.Key}, nil
}

func (g graph) Earlier(key int64) (links []chain.Link, err error) {
	list, err := g.tx.EarlierTasks(key)
	for _, earlier := range list {
		links = append(links, chain.Link{Name: earlier.Name, Key: earlier.Key})
	}
	return links, err
}
