package service

import (
	"context"

	"errand/core/engine"
	"errand/core/ops"
	"errand/core/task"
)

func (s *Service) serveReview() {
	desk := s.engine.Results
	Handle(s, ops.ReviewList, func(ctx context.Context, _ ops.None) (ops.Review, error) { return desk.List(ctx) })
	Handle(s, ops.ReviewProgress, func(context.Context, ops.None) (ops.Progress, error) { return desk.Progress(), nil })
	Handle(s, ops.ReviewDiff, desk.Diff)
	Handle(s, ops.ReviewMerge, desk.Merge)
	Handle(s, ops.ReviewStop, desk.Stop)
	Handle(s, ops.ReviewPR, desk.Propose)
	Handle(s, ops.ReviewDiscard, desk.Discard)
}

// refuseLanding keeps an assistant from setting off a task whose results land unasked.
func refuseLanding(c *engine.Change, name string, byAssistant bool) error {
	if !byAssistant {
		return nil
	}
	t, err := c.Task(name)
	if err != nil {
		return err
	} else if resolved := c.Resolve(t.Spec); resolved.LandsUnasked() {
		return task.Refuse(task.Conflict, "landing.not-for-assistants", t.Name)
	}
	return nil
}
