package service

import (
	"cmp"
	"context"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// handleStart serves an operation that gives a task a run or, with 0 for its id, begins a poll.
func handleStart[Request repeatable](s *Service, op ops.Op[Request, task.Run], start func(*engine.Change, Request) (*store.Task, int64, error)) {
	Handle(s, op, func(ctx context.Context, r Request) (task.Run, error) {
		run, err := change(s, op, r, func(c *engine.Change, r Request) (task.Run, error) {
			t, id, err := start(c, r)
			if id != 0 || err != nil {
				return s.runAfter(c)(id, err)
			}
			before, err := c.Tx.Poll(t.Key)
			return task.Run{Task: t.Name, Title: t.Heading(), Trigger: task.ByPoll, Poll: &before.Last}, err
		})
		if err != nil || run.Poll == nil {
			return run, err
		}
		return s.awaitPoll(ctx, run)
	})
}

func runTask(c *engine.Change, r ops.RunRequest) (*store.Task, int64, error) {
	t, err := c.Task(r.Name)
	if err = cmp.Or(err, refuseLanding(c, r.Name, r.Assistant)); err != nil {
		return nil, 0, err
	}
	id, err := tasks.Run(c, t, r)
	return t, id, err
}

func retryRun(c *engine.Change, r ops.RunAgain) (*store.Task, int64, error) {
	id, err := findRun(c.Tx.Reader, r.RunRef)
	if err != nil {
		return nil, 0, err
	}
	_, t, err := c.RunAndTask(id)
	if err == nil {
		id, err = tasks.Retry(c, id)
	}
	return t, id, err
}
