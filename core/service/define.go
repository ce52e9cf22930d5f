package service

import (
	"cmp"
	"context"
	"time"

	"errand/core/engine"
	"errand/core/engine/inspect"
	"errand/core/engine/runs"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// A definition's folder is looked at before the change, and its program after: a disk that
// hangs then holds up this one request, and not the engine.

func (s *Service) createTask(_ context.Context, r ops.NewTask) (task.Task, error) {
	r.Task = s.engine.Settings().Respell(r.Task)
	seen := s.engine.Inspector().Folder(task.Spec{}, r.Task)
	s.engine.GiveWay(weighPatch(r.Task))
	return s.withRemarks(r.Task)(change(s, ops.TaskCreate, r, func(c *engine.Change, r ops.NewTask) (task.Task, error) {
		if err := tasks.Admit(c, seen); err != nil {
			return task.Task{}, err
		}
		t, err := tasks.Create(c, r)
		if err != nil {
			return task.Task{}, err
		}
		return s.taskAfter(c, t)
	}))
}

func (s *Service) updateTask(_ context.Context, r ops.TaskChange) (task.Task, error) {
	r.Task = s.engine.Settings().Respell(r.Task)
	seen := s.prepareChange(r)
	return s.withRemarks(r.Task)(change(s, ops.TaskUpdate, r, func(c *engine.Change, r ops.TaskChange) (task.Task, error) {
		return s.act(c, r.Name, func(c *engine.Change, t *store.Task) error {
			if err := tasks.Admit(c, seen); err != nil {
				return err
			}
			return tasks.Update(c, t, r)
		})
	}))
}

func (s *Service) checkTask(_ context.Context, r ops.TaskChange) (resolved task.Spec, err error) {
	err = s.checked(r, func(c *engine.Change, _ *store.Task, spec task.Spec) error { resolved = c.Resolve(spec); return nil })
	return resolved, err
}

// checked hands use the definition that a change would lead to, and the stored task, which is empty for a new one.
func (s *Service) checked(r ops.TaskChange, use func(*engine.Change, *store.Task, task.Spec) error) error {
	r.Task = s.engine.Settings().Respell(r.Task)
	seen := s.prepareChange(r)
	return s.engine.Do(func(c *engine.Change) (err error) {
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
		spec, err := tasks.Check(c, t.Spec, patch)
		if err != nil {
			return err
		}
		if err := tasks.CheckNameFree(c, t, spec.Name); err != nil {
			return err
		}
		return use(c, t, spec)
	})
}

// prepareChange looks at the folder, and gives way. It leaves a request that is wrong in itself for the change to refuse.
func (s *Service) prepareChange(r ops.TaskChange) inspect.Folder {
	var old task.Spec
	if t, _ := s.store.FindTask(r.Name); t != nil {
		old = t.Spec
	} else if r.Name != "" {
		return inspect.Folder{}
	}
	patch, _ := r.Over(old, r.Task)
	seen := s.engine.Inspector().Folder(old, patch)
	s.engine.GiveWay(weighPatch(patch) + time.Duration(len(old.Prompt))*perByte)
	return seen
}

// withRemarks adds to the reply to a change what will go wrong, and what in the patch may not be meant.
func (s *Service) withRemarks(patch task.Patch) func(task.Task, error) (task.Task, error) {
	return func(t task.Task, err error) (task.Task, error) {
		if err == nil {
			var resolved task.Spec
			s.engine.Look(func(v engine.View) { resolved = v.Resolve(t.Spec) })
			warnings := s.engine.Inspector().Warnings(resolved)
			if why := runs.LacksInput(&t.Spec); !why.IsZero() && !t.Polls() && (t.Scheduled() || t.LastRun == nil || t.LastRun.Item == "") {
				warnings = append(warnings, why)
			}
			t.SetWarnings(warnings...)
			t.Note(patch.Advise()...)
		}
		return t, err
	}
}
