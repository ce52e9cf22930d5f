package workcopy

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"errand/core/ops"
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
			return diff, task.Errorf(task.Conflict, "the run's files cannot be read just now; ask again, or when it has ended")
		}
	}
	if data, err := os.ReadFile(s.diffFile(c)); err == nil && json.Unmarshal(data, &diff) == nil {
		return diff, nil
	}
	from, to := c.From, c.Tip
	switch {
	case c.State == "":
		return s.worktreeDiff(ctx, c, run)
	case c.Lost != "" && to == "":
		return diff, task.Errorf(task.Conflict, "the run's changes are not known, because they could not be committed; its report says why")
	case to == "":
		return diff, nil
	}
	if diff, err = git.In(c.Repo, s.Env).Diff(ctx, from, to); err != nil {
		return diff, errGone(c)
	}
	return diff, nil
}

func errGone(c *Copy) error {
	return task.Errorf(task.NotFound, "the run's changes are no longer known: %s does not have the commits of %s any more", c.Repo, c.Branch)
}
