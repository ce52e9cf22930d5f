package workcopy

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"errand/core/ops"
	"errand/core/patch"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// diffFile is written when the copy is closed, so that nothing done to the repository later can change it.
func (s Store) diffFile(c *Copy) string { return filepath.Join(s.Home.Run(c.Run), "changes.json") }

// Diff gives the run's own work: so far, or for good once its copy is closed.
func (s Store) Diff(ctx context.Context, c *Copy, run *task.Run) (diff ops.Diff, err error) {
	diff.Files = []ops.ChangedFile{}
	if c.State == Open {
		err = s.withFiles(ctx, c, func(l *look) error {
			l.ClosedAt = 1
			if err := l.undoSetup(ctx); err != nil {
				return err
			}
			tip, err := l.commitRest(ctx)
			if err == nil {
				from, _ := l.startOfWork(ctx, tip, nil)
				diff, err = l.Diff(ctx, from, tip)
			}
			return err
		})
		if err == nil {
			return diff, nil
		} else if !errors.Is(err, errRemoved) {
			return diff, task.Refuse(task.Conflict, "diff.unreadable")
		}
	}
	if data, err := os.ReadFile(s.diffFile(c)); err == nil && json.Unmarshal(data, &diff) == nil {
		return s.withHunks(ctx, c, diff), nil
	}
	from, to := c.From, c.Tip
	switch {
	case c.State == "":
		return s.worktreeDiff(ctx, c, run)
	case c.Lost != "" && to == "":
		return diff, task.Refuse(task.Conflict, "diff.uncommitted")
	case to == "":
		return diff, nil
	}
	if diff, err = git.In(c.Repo, s.Env).Diff(ctx, from, to); err != nil {
		return diff, errGone(c)
	}
	return diff, nil
}

// withHunks brings a diff that format 1 stored up to date. One that it cut at 1 MiB is made anew, if its commits are still there.
func (s Store) withHunks(ctx context.Context, c *Copy, stored ops.Diff) ops.Diff {
	if len(stored.Files) == 0 || stored.Files[0].Status != "" {
		return stored
	}
	if stored.Truncated && c.Tip != "" {
		if whole, err := git.In(c.Repo, s.Env).Diff(ctx, c.From, c.Tip); err == nil {
			return whole
		}
	}
	return patch.Complete(stored)
}

func errGone(c *Copy) error {
	return task.Refuse(task.NotFound, "diff.gone", c.Repo, c.Branch)
}
