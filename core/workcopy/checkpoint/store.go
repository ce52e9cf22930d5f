// Package checkpoint records what an agent's run changed in the user's own checkout, and takes it back.
//
// Files are read and written here, never by git, so they keep their own bytes and no filter runs.
// Each checkout has a mirror in Errand's home, which Before brings up to date. After keeps only
// what differs from it, so an ended run needs neither the mirror nor the user's git objects.
package checkpoint

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// Store is the checkpoints of one home. A run's folder is reserved before a mirror's.
type Store struct {
	Home host.Home
	Env  []string
}

// The files in a run's folder, and in a mirror's.
const (
	summaryFile  = "summary"  // written last, so that the others count only once it says so
	startFile    = "start"    // the repository before the run
	manifestFile = "manifest" // the files before the run
	mirrorFile   = "mirror"   // their bytes
	stepFile     = "step"     // what the next undo is to do
	keptFile     = "kept"     // the bytes that it needs
)

type summary struct {
	ops.Checkpoint
	Ended  time.Time
	Commit string // that was checked out before the run
}

// spoil records why the run's changes are not known.
func (s *summary) spoil(why message.Phrase) {
	s.Problem, s.ProblemPhrase, s.Undoable = why.String(), why, false
}

func (s Store) runs() string { return s.Home.Path("checkpoints", "runs") }

func (s Store) folder(run int64) string { return filepath.Join(s.runs(), strconv.FormatInt(run, 10)) }

func readSummary(dir string) (sum summary, exists bool) {
	err := load(filepath.Join(dir, summaryFile), &sum)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		sum.spoil(message.New("undo.unreadable", err))
	}
	return sum, !errors.Is(err, os.ErrNotExist)
}

// Before takes a run's first checkpoint, unless it has one or the folder is in no git checkout.
// It fails only if ctx ends. Any other failure becomes the checkpoint's problem.
func (s Store) Before(ctx context.Context, run int64, folder string) error {
	root, inGit := git.Root(folder)
	home := resolved(string(s.Home))
	if !inGit || host.Inside(resolved(folder), home) && !host.Inside(root, home) {
		return nil // a task's own folder is no part of a repository that happens to hold the home
	}
	dir := s.folder(run)
	unlock, err := host.Reserve(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if _, exists := readSummary(dir); exists {
		return nil
	}
	sum := summary{Checkpoint: ops.Checkpoint{Checkout: root}}
	return attempt(ctx, dir, "undo.before-failed", &sum, func(ctx context.Context) error { return s.begin(ctx, dir, &sum) })
}

// After takes the second checkpoint, once. It fails only if ctx ends, and may then be called again.
func (s Store) After(ctx context.Context, run int64) error {
	dir := s.folder(run)
	unlock, err := host.Reserve(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	sum, exists := readSummary(dir)
	if !exists || sum.Problem != "" || !sum.Ended.IsZero() {
		return nil
	}
	sum.Ended = time.Now()
	if err = attempt(ctx, dir, "undo.after-failed", &sum, func(ctx context.Context) error { return s.end(ctx, dir, &sum) }); err == nil {
		discard(dir, startFile, manifestFile, mirrorFile)
	}
	return err
}

// attempt runs one checkpoint within the time limit, and records how it went.
func attempt(ctx context.Context, dir string, failed message.Code, sum *summary, take func(context.Context) error) error {
	limited, cancel := withTimeLimit(ctx)
	defer cancel()
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = take(limited)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		sum.Checkpoint = ops.Checkpoint{Checkout: sum.Checkout}
		sum.spoil(message.New(failed, err))
		discardContent(dir)
	}
	if err := save(filepath.Join(dir, summaryFile), sum); err != nil {
		slog.Error("a checkpoint could not be recorded", "folder", dir, "error", err)
		discardContent(dir) // or a later attempt would take the user's work since for the run's
	}
	return nil
}

func discardContent(dir string) {
	discard(dir, startFile, manifestFile, mirrorFile, stepFile, keptFile)
}

func discard(dir string, names ...string) {
	for _, name := range names {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			slog.Warn("part of a checkpoint could not be removed", "error", err)
		}
	}
}

// Describe gives nil for a run that has no checkpoint.
func (s Store) Describe(run int64) *ops.Checkpoint {
	if sum, exists := readSummary(s.folder(run)); exists {
		return &sum.Checkpoint
	}
	return nil
}

// Commit is the one that a run began at, or "" if that is not known.
func (s Store) Commit(run int64) string {
	sum, _ := readSummary(s.folder(run))
	return sum.Commit
}

// usable says why a run's changes are not known.
func usable(run int64, dir string) (summary, error) {
	sum, exists := readSummary(dir)
	if !exists {
		return sum, task.Refuse(task.NotFound, "undo.no-checkpoint", run)
	} else if sum.Problem != "" {
		return sum, task.Refuse(task.Conflict, "undo.not-known", run, sum.ProblemPhrase.Or(sum.Problem))
	}
	return sum, nil
}

// Forget removes a run's checkpoints.
func (s Store) Forget(run int64) {
	dir := s.folder(run)
	if unlock, err := host.Reserve(context.Background(), dir); err == nil {
		defer unlock()
		discard(dir, summaryFile, "")
	}
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
