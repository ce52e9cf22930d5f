package runner

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"errand/core/workcopy"
	"errand/core/workcopy/checkpoint"
)

// Forget removes what is kept for a run that has been deleted, apart from its folder in runs.
func (r *Runner) Forget(ctx context.Context, run int64, c *workcopy.Copy) {
	if c == nil {
		(checkpoint.Store{Home: r.Home}).Forget(run)
	} else if err := r.copies(ctx).Forget(ctx, c); err != nil {
		slog.Warn("cannot remove a run's ignored files", "run", run, "cause", err)
	}
}

// CloseAbandoned closes the copies whose runs ended, or were deleted, without that.
func (r *Runner) CloseAbandoned(ctx context.Context) {
	for _, c := range (workcopy.Store{Home: r.Home}).Unclosed() {
		if live, _ := r.Ledger.Standing(c.Run); !live {
			c.State = workcopy.Open
			_, _ = r.collect(ctx, r.copies(ctx), c.Run, &c) // it fails only if ctx ends
		}
	}
}

// EmptyTrash deletes the folders that have been discarded.
func (r *Runner) EmptyTrash(ctx context.Context) {
	if err := (workcopy.Store{Home: r.Home}).EmptyTrash(ctx); err != nil {
		slog.Warn("cannot remove discarded files", "cause", err)
	}
}

// Trim brings caches, ignored files and checkpoints within their limits.
func (r *Runner) Trim(ctx context.Context) {
	(checkpoint.Store{Home: r.Home}).Trim(ctx, time.Now())
	(workcopy.Store{Home: r.Home}).Trim(ctx, func(cache string, discard func()) bool {
		r.caches.Lock()
		defer r.caches.Unlock()
		idle := !r.Ledger.HasStarted(filepath.Base(cache))
		if idle {
			discard()
		}
		return idle
	})
}
