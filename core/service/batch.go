package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// errStopping says that a delete has to wait for processes to end. It is a refusal, so that
// the engine takes it for no fault, but no caller sees it.
var errStopping = error(&task.Error{Code: task.Conflict})

// whenStopped tries a deletion, and whenever one of its tasks turns out to be running,
// stops them and tries again once they have ended.
func (s *Service) whenStopped(ctx context.Context, names []string, try func(ready func(*engine.Change) error) error) error {
	var running []string
	ready := func(c *engine.Change) error {
		running = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			t, err := c.Task(name)
			return err != nil || !c.IsRunning(t.Key)
		})
		if len(running) > 0 {
			return errStopping
		}
		return nil
	}
	return s.until(ctx, func() (bool, error) {
		if err := try(ready); !errors.Is(err, errStopping) {
			return true, err
		}
		return false, s.engine.Do(func(c *engine.Change) error {
			for _, name := range running {
				if t, err := c.Task(name); err == nil && c.IsRunning(t.Key) {
					if err := tasks.Stop(c, t); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

func (s *Service) deleteTask(ctx context.Context, r ops.Name) (ops.None, error) {
	return ops.None{}, s.whenStopped(ctx, []string{r.Name}, func(ready func(*engine.Change) error) error {
		s.engine.GiveWay(s.weighDeletion(r.Name))
		_, err := change(s, ops.TaskDelete, r, func(c *engine.Change, r ops.Name) (ops.None, error) {
			t, err := c.Task(r.Name)
			if err = cmp.Or(err, ready(c)); err != nil {
				return ops.None{}, err
			}
			return ops.None{}, tasks.Delete(c, t)
		})
		return err
	})
}

const maxBatch, stepNames = 10_000, 32

func (s *Service) batch(ctx context.Context, r ops.Batch) (reply ops.BatchReply, err error) {
	do := map[string]tasks.Action{
		"stop": tasks.Stop, "pause": tasks.Pause, "resume": tasks.Resume,
		"restore": tasks.Restore, "undo-archive": tasks.UndoArchive, "delete": tasks.Delete,
		"run": func(c *engine.Change, t *store.Task) error {
			_, err := tasks.Run(c, t, ops.RunRequest{})
			return err
		},
		"archive": func(c *engine.Change, t *store.Task) error {
			if t.Archived {
				return nil
			}
			return tasks.Archive(c, t)
		},
	}[r.Action]
	if do == nil {
		return reply, task.RefuseField("action", "request.missing")
	} else if len(r.Names) > maxBatch {
		return reply, task.Refuse(task.TooLarge, "request.batch-too-large", maxBatch)
	}
	if len(r.Names) > stepNames {
		defer s.engine.HoldQueue()()
	}
	reply.Results = []ops.BatchResult{}
	for step := r; ; {
		done, err := s.batchStep(ctx, step, do)
		if err != nil {
			return ops.BatchReply{}, err
		}
		if reply.Results = append(reply.Results, done.Results...); len(reply.Results) >= len(r.Names) {
			return reply, nil
		}
		// Each step has an id of its own, so that a repeat goes on where a crash left off.
		if step.Names = r.Names[len(reply.Results):]; r.RequestID != "" {
			step.RequestID, step.Names = fmt.Sprint(r.RequestID, "\x00", len(reply.Results)), step.Names[:min(stepNames, len(step.Names))]
		}
	}
}

// batchStep acts on the first few of a batch's tasks.
func (s *Service) batchStep(ctx context.Context, r ops.Batch, do tasks.Action) (reply ops.BatchReply, err error) {
	names := r.Names[:min(stepNames, len(r.Names))]
	var mustStop []string
	takes := time.Duration(len(names)) * perTask
	if r.Action == "delete" {
		mustStop, takes = names, s.weighDeletion(names...)
	}
	err = s.whenStopped(ctx, mustStop, func(ready func(*engine.Change) error) (err error) {
		s.engine.GiveWay(takes)
		reply, err = change(s, ops.TaskBatch, r, func(c *engine.Change, _ ops.Batch) (ops.BatchReply, error) {
			if err := ready(c); err != nil {
				return ops.BatchReply{}, err
			}
			return eachTask(c, names, do)
		})
		return err
	})
	return reply, err
}

func eachTask(c *engine.Change, names []string, do tasks.Action) (ops.BatchReply, error) {
	results := make([]ops.BatchResult, len(names))
	for i, name := range names {
		results[i].Name = name
		t, err := c.Task(name)
		if err == nil {
			err = do(c, t)
		}
		if refusal, ok := errors.AsType[*task.Error](err); ok {
			results[i].Error, results[i].Phrase = refusal.Message, refusal.Says()
		} else if err != nil {
			return ops.BatchReply{}, err
		}
	}
	return ops.BatchReply{Results: results}, nil
}
