package service

import (
	"context"

	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/checkpoint"
)

func (s *Service) undoRun(ctx context.Context, r ops.UndoRequest) (ops.Undo, error) {
	id, err := findRun(s.store.Reader, r.RunRef)
	if err != nil {
		return ops.Undo{}, err
	}
	run, err := s.engine.Detail(ctx, id)
	if err != nil {
		return ops.Undo{}, err
	}
	if run.Checkpoint == nil {
		if done, err := s.engine.Results.Undo(ctx, run.TaskKey, r); done != nil || err != nil {
			return task.Value(done), err
		}
	}
	switch {
	case run.State.Live():
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-not-ended", id)
	case run.Branch != "":
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-on-branch", id, run.Branch)
	case run.Copy != nil:
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-in-copy", id)
	}
	env, _ := s.engine.Env(ctx)
	done, err := checkpoint.Store{Home: s.engine.Home, Env: env}.Undo(ctx, checkpoint.Undoing{
		Run: id, Task: run.Task, Preview: r.Preview, Plan: r.Plan, Idle: s.engine.Idle,
	})
	if !r.Preview {
		s.engine.Changed.Tick() // the board shows whether a run is undone
	}
	return done, err
}
