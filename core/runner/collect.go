package runner

import (
	"context"
	"log/slog"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy"
	"errand/core/workcopy/checkpoint"
)

// collect secures what an ended run changed. It is cheap to repeat, and fails only if ctx ends.
func (r *Runner) collect(ctx context.Context, store workcopy.Store, run int64, c *workcopy.Copy) (*workcopy.Copy, error) {
	if c == nil {
		return nil, r.checkpoints(ctx).After(ctx, run)
	}
	closed := *c
	err := r.whenThereIsRoom(ctx, run, func() (err error) {
		if closed, err = store.Close(ctx, *c); err != nil || closed.State == c.State {
			return err
		}
		// Another caller may have closed and removed it since c was read, which looks like a loss.
		if stored, _ := r.Ledger.Copy(run); stored != nil && stored.TaskID == c.TaskID && (stored.State == workcopy.Closed || stored.State == workcopy.Kept) {
			closed = *stored
			return nil
		}
		return r.Ledger.SaveCopy(run, closed)
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		closed.Lose(message.New("runner.not-recorded", err, c.Path))
	default:
		if err := store.Release(&closed); err != nil {
			slog.Warn("cannot remove a run's copy", "run", run, "cause", err)
		}
		r.Untidy()
	}
	return &closed, nil
}

// Ended gives the copy of a run that has ended, or nil. One that was stopped between two
// rounds had no round at whose end to collect its work, so that is done here.
func (r *Runner) Ended(ctx context.Context, run int64) (*workcopy.Copy, error) {
	c, err := r.Ledger.Copy(run)
	if err != nil || c != nil && c.State != workcopy.Open {
		return c, err
	}
	return r.collect(ctx, r.copies(ctx), run, c)
}

// Stopped collects the work of a run that has just been stopped between two rounds.
func (r *Runner) Stopped(ctx context.Context, run int64) {
	c, err := r.Ledger.Copy(run)
	if err == nil {
		_, err = r.collect(ctx, r.copies(ctx), run, c)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot collect a stopped run's work", "run", run, "cause", err)
	}
}

// current gives a run's copy with all that can be known of it by now.
func (r *Runner) current(ctx context.Context, run *task.Run) (*workcopy.Copy, error) {
	if run.State == task.Stopped && run.StartedAt != 0 {
		return r.Ended(ctx, run.ID)
	}
	return r.Ledger.Copy(run.ID)
}

// Describe fills in a run's copy or checkpoint.
func (r *Runner) Describe(ctx context.Context, d *ops.RunDetail) error {
	if d.Agent == "" && !task.Value(d.Spec.Worktree) {
		return nil
	}
	c, err := r.current(ctx, &d.Run)
	if c != nil {
		c.Describe(d)
	} else {
		d.Checkpoint = (checkpoint.Store{Home: r.Home}).Describe(d.ID)
	}
	return err
}

// Diff gives a run's own work. It is empty for a run with neither a copy nor a checkpoint.
func (r *Runner) Diff(ctx context.Context, run *task.Run) (ops.Diff, error) {
	c, err := r.current(ctx, run)
	switch {
	case c != nil:
		return r.copies(ctx).Diff(ctx, c, run)
	case err == nil && (checkpoint.Store{Home: r.Home}).Describe(run.ID) != nil:
		return r.checkpoints(ctx).Diff(ctx, run.ID)
	}
	return ops.Diff{Files: []ops.ChangedFile{}}, err
}
