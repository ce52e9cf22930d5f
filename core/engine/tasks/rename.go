package tasks

import (
	"cmp"
	"os"
	"slices"

	"errand/core/engine/change"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// rename takes the task's own folders, and the tasks that follow it, along to a new name.
func rename(c *change.Change, t *store.Task, spec *task.Spec) error {
	old, name := t.Name, spec.Name
	// Others may still follow a deleted task of that name, which could close a cycle.
	if err := cmp.Or(CheckNameFree(c, t, name), checkAfter(c, spec, name)); err != nil {
		return err
	}
	if c.Runs.Oldest(t.Key, func(run *queue.Run) bool { return !queue.IsEditable(run) }) != nil {
		return task.Refuse(task.Conflict, "define.rename-under-way", old)
	}
	if _, err := os.Stat(c.Home.Work(name)); err == nil && !task.SameName(name, old) {
		return task.RefuseField("name", "define.folder-left", c.Home.Work(name))
	}
	err := c.EachFollower(old, func(later *store.Task) error {
		later.After = slices.Clone(later.After)
		for i := range later.After {
			if task.SameName(later.After[i], old) {
				later.After[i] = name
			}
		}
		c.Tx.SaveDefinition(later)
		return nil
	})
	c.Tx.RenameEarlier(old, name)
	c.Then.Renamed = append(c.Then.Renamed, change.Rename{From: old, To: name})
	return err
}
