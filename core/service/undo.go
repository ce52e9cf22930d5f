package service

import (
	"context"

	"errand/core/engine/work"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/task"
	"errand/core/workcopy/checkpoint"
	"errand/core/workcopy/git"
)

func (s *Service) undoRun(ctx context.Context, r ops.UndoRequest) (ops.Undo, error) {
	id, err := findRun(s.store.Reader, r.RunRef)
	if err != nil {
		return ops.Undo{}, err
	}
	run, err := s.engine.Detail(ctx, id)
	switch {
	case err != nil:
		return ops.Undo{}, err
	case run.State.Live():
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-not-ended", id)
	case run.Branch != "":
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-on-branch", id, run.Branch)
	case run.Copy != nil:
		return ops.Undo{}, task.Refuse(task.Conflict, "request.undo-in-copy", id)
	}
	env, _ := s.engine.Env(ctx)
	done, err := checkpoint.Store{Home: s.engine.Home, Env: env}.Undo(ctx, checkpoint.Undoing{
		Run: id, Task: run.Task, Preview: r.Preview, Plan: r.Plan, Idle: s.idle,
	})
	if !r.Preview {
		s.engine.Changed.Tick() // the board shows whether a run is undone
	}
	return done, err
}

// idle fails while a run works in a checkout, or waits there for its next round.
func (s *Service) idle(checkout string) error {
	var started []int64
	err := s.store.EachLiveRun(func(run queue.Run) {
		if run.State == task.Running || run.Round > 0 {
			started = append(started, run.ID)
		}
	})
	if err != nil {
		return err
	}
	for _, id := range started {
		details, err := s.store.Details(id)
		if err != nil {
			return err
		}
		snapshot, err := work.ReadSnapshot(&details)
		if err != nil {
			return err
		} else if snapshot == nil || task.Value(snapshot.Spec.Worktree) {
			continue
		}
		if root, _ := git.Root(snapshot.Folder); root == checkout {
			return task.Refuse(task.Conflict, "request.checkout-in-use", snapshot.Spec.Name, checkout)
		}
	}
	return nil
}
