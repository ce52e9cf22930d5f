package engine

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"errand/core/ops"
	"errand/core/report"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy"
)

const (
	choreInterval = time.Hour
	requestsKept  = 48 * time.Hour
)

// scheduleChores rides on the passes, so that housekeeping needs no timer of its own.
func (c *Change) scheduleChores() error {
	if c.nextChore.Sub(c.Now) <= 0 || c.nextChore.Sub(c.Now) > choreInterval {
		c.nextChore = c.Now.Add(choreInterval)
		c.afterCommit(func() { nudge(c.chores) })
	}
	return nil
}

func (e *Engine) doChores(atStart bool) {
	e.sweepSoon()
	var counts ops.Status
	err := e.Store.Counts(&counts)
	if err == nil && counts.Tasks > 0 { // an empty home must not displace the backups of a lost one
		err = e.Store.Backup(e.Now().In(e.Zone()))
	}
	if err = errors.Join(err, e.Store.Update(func(tx *store.Tx) error {
		if !atStart { // the inbox is about to repeat a request that a crash cut short, however long ago
			tx.ForgetBefore(task.At(e.Now().Add(-requestsKept)))
		}
		return nil
	})); err != nil {
		slog.Error("the daily backup and clean-up failed", "cause", err)
		e.Tick() // shows the problem if the database is damaged
	}
}

func (e *Engine) sweepSoon() { nudge(e.sweep) }

func nudge(wanted chan<- struct{}) {
	select {
	case wanted <- struct{}{}:
	default: // it has been asked for already
	}
}

// keepHouse does the slow work on files, one job at a time.
func (e *Engine) keepHouse() {
	for atStart := true; ; {
		select {
		case <-e.ctx.Done():
			return
		case <-e.chores:
			e.doChores(atStart)
			e.runner.Trim(e.ctx)
			atStart = false
		case <-e.sweep:
			e.runner.CloseAbandoned(e.ctx)
			if err := e.emptyTrash(); err != nil {
				slog.Error("cannot remove old runs' files", "cause", err)
			}
			e.runner.EmptyTrash(e.ctx)
		}
	}
}

func (e *Engine) emptyTrash() error {
	for e.ctx.Err() == nil {
		trash, err := e.Store.Trash()
		if err != nil || len(trash) == 0 {
			return err
		}
		for _, item := range trash {
			var gone *workcopy.Copy
			_ = json.Unmarshal(item.Worktree, &gone) // most runs have none
			e.runner.Forget(e.ctx, item.Run, gone)
			if err := os.RemoveAll(e.Home.Run(item.Run)); err != nil {
				slog.Warn("cannot remove a run's files", "run", item.Run, "cause", err)
			}
		}
		err = e.Store.Update(func(tx *store.Tx) error {
			for _, item := range trash {
				tx.Forget(item.Run)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// removeCache first moves a deleted task's cache out of the way of a new task of that name.
func (e *Engine) removeCache(t *store.Task) {
	_ = os.Remove(e.Home.Work(t.Name)) // only if it is empty
	if err := (workcopy.Store{Home: e.Home}).Discard(e.Home.Cache(t.Name)); err != nil {
		slog.Warn("cannot remove a task's cache", "task", t.Name, "cause", err)
	}
}

// writeReport leaves a copy of the report beside the run's logs. The database has the original.
func (e *Engine) writeReport(id int64) {
	detail, err := e.Detail(e.ctx, id)
	if err == nil {
		err = os.WriteFile(filepath.Join(e.Home.Run(id), "report.md"), []byte(report.Page(&detail)), 0o600)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) && task.AsError(err).Code != task.NotFound { // pruned already
		slog.Warn("cannot write a report", "run", id, "cause", err)
	}
}
