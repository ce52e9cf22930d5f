package service

import (
	"context"
	"time"

	"errand/core/engine"
	"errand/core/ops"
)

// stepRuns are marked as read in one change.
const stepRuns = 200

func (s *Service) markRead(_ context.Context, r ops.ReadMark) (ops.None, error) {
	if r.All {
		return ops.None{}, s.engine.InSteps(markAllRead)
	} else if r.Results {
		return ops.None{}, s.engine.InSteps(markOthersRead)
	}
	s.engine.GiveWay(time.Duration(len(r.Runs)) * perRun)
	return ops.None{}, s.engine.Do(func(c *engine.Change) error { c.Tx.MarkRead(r.Runs...); return nil })
}

// markOthersRead spares the runs that need the user.
func markOthersRead(c *engine.Change) (done bool, err error) {
	runs, err := c.Tx.OtherUnread(stepRuns)
	ids := make([]int64, len(runs))
	for i := range runs {
		ids[i] = runs[i].ID
	}
	c.Tx.MarkRead(ids...)
	return len(ids) < stepRuns, err
}

func markAllRead(c *engine.Change) (done bool, err error) {
	ids, err := c.Tx.SomeUnread(stepRuns)
	if done = len(ids) < stepRuns; done {
		c.Tx.MarkAllRead()
	} else {
		c.Tx.MarkRead(ids...)
	}
	return done, err
}
