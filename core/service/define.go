package service

import (
	"cmp"
	"context"

	"errand/core/engine"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// A definition's folder is looked at before the change, and its program after: a disk that
// hangs then holds up this one request, and not the engine.

func (s *Service) createTask(_ context.Context, r ops.NewTask) (task.Task, error) {
	seen := s.engine.Inspect(task.Spec{}, r.Task)
	return s.withWarnings(change(s, ops.TaskCreate, r, func(c *engine.Change, r ops.NewTask) (task.Task, error) {
		if err := c.Admit(seen); err != nil {
			return task.Task{}, err
		}
		t, err := c.Create(r)
		if err != nil {
			return task.Task{}, err
		}
		return settled(c, t)
	}))
}

func (s *Service) updateTask(_ context.Context, r ops.TaskChange) (task.Task, error) {
	seen := s.inspect(r)
	return s.withWarnings(change(s, ops.TaskUpdate, r, func(c *engine.Change, r ops.TaskChange) (task.Task, error) {
		return act(c, r.Name, func(c *engine.Change, t *store.Task) error {
			if err := c.Admit(seen); err != nil {
				return err
			}
			return c.Update(t, r)
		})
	}))
}

func (s *Service) checkTask(_ context.Context, r ops.TaskChange) (spec task.Spec, err error) {
	seen := s.inspect(r)
	err = s.engine.Do(func(c *engine.Change) error {
		t := &store.Task{}
		if r.Name != "" {
			if t, err = c.Task(r.Name); err != nil {
				return err
			}
		}
		patch, err := r.Over(t.Spec, r.Task)
		if err = cmp.Or(err, seen.Err); err != nil {
			return err
		}
		if spec, err = c.Check(t.Spec, patch); err != nil {
			return err
		}
		if err := c.CheckNameFree(t, spec.Name); err != nil {
			return err
		}
		spec = c.Resolve(spec)
		return nil
	})
	return spec, err
}

// inspect leaves a request that is wrong in itself for the change to refuse.
func (s *Service) inspect(r ops.TaskChange) engine.Inspection {
	var old task.Spec
	if t, _ := s.store.FindTask(r.Name); t != nil {
		old = t.Spec
	} else if r.Name != "" {
		return engine.Inspection{}
	}
	patch, _ := r.Over(old, r.Task)
	return s.engine.Inspect(old, patch)
}

func (s *Service) withWarnings(t task.Task, err error) (task.Task, error) {
	if err == nil {
		var resolved task.Spec
		s.engine.Look(func(v engine.View) { resolved = v.Resolve(t.Spec) })
		t.Warnings = s.engine.Warnings(resolved)
	}
	return t, err
}
