package engine

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

func nameTaken(name string) error {
	return &task.Error{Code: task.Exists, Field: "name", Message: fmt.Sprintf("name: a task named %q exists already; edit it, or choose another name", name)}
}

// CheckNameFree refuses a name that a task other than t has.
func (c *Change) CheckNameFree(t *store.Task, name string) error {
	other, err := c.Tx.FindTask(name)
	if other != nil && other.Key != t.Key {
		return nameTaken(other.Name)
	}
	return err
}

// rename takes the task's own folders, and the tasks that follow it, along to a new name.
func (c *Change) rename(t *store.Task, spec *task.Spec) error {
	old, name := t.Name, spec.Name
	// Others may still follow a deleted task of that name, which could close a cycle.
	if err := cmp.Or(c.CheckNameFree(t, name), c.checkAfter(spec, name)); err != nil {
		return err
	}
	if c.runs.Oldest(t.Key, func(run *queue.Run) bool { return !queue.IsUnstarted(run) }) != nil {
		return conflict("%s has a run under way; rename it when that has ended", old)
	}
	if _, err := os.Stat(c.Home.Work(name)); err == nil && !task.SameName(name, old) {
		return task.FieldErrorf("name", "a deleted task left the folder %s; move it, or choose another name", c.Home.Work(name))
	}
	err := c.eachFollower(old, func(later *store.Task) error {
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
	c.afterCommit(func() {
		for _, folder := range []func(string) string{c.Home.Work, c.Home.Cache} {
			if err := os.Rename(folder(old), folder(name)); err != nil && !errors.Is(err, os.ErrNotExist) {
				slog.Error("a renamed task's folder keeps its old name", "cause", err)
			}
		}
	})
	return err
}

// removeCache first moves a deleted task's cache out of the way of a new task of that name.
func (e *Engine) removeCache(t *store.Task) {
	_ = os.Remove(e.Home.Work(t.Name)) // only if it is empty
	if err := (workcopy.Store{Home: e.Home}).Discard(e.Home.Cache(t.Name)); err != nil {
		slog.Warn("cannot remove a task's cache", "task", t.Name, "cause", err)
	}
}
