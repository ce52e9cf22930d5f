package workcopy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// In database format 1 a run has a linked git worktree. Beside its folder lies a record of
// the commit that it started from and of git's folder for it, for as long as it has a branch.

func (c *Copy) worktreeRecord() (base, gitDir string) {
	if c.State == "" {
		base, gitDir, _ = strings.Cut(readPlain(c.Path+".base"), "\n")
	}
	return base, gitDir
}

// isWorktree is true while the folder is still linked to the user's repository.
func (c *Copy) isWorktree() bool {
	_, gitDir := c.worktreeRecord()
	return gitDir != "" && exists(gitDir) && exists(c.Path)
}

// Upgrade fills in what format 1 kept elsewhere. folder is where the run worked.
func (c *Copy) Upgrade(run *task.Run, taskID, folder string) {
	if c.State == "" {
		c.Run, c.TaskID, c.Title, c.Name = run.ID, taskID, run.Title, fmt.Sprintf("%s-%d", task.Slug(run.Task), run.ID)
		c.Inside, _ = filepath.Rel(c.Path, folder)
		c.Confined = run.Agent != ""
	}
}

// Convert turns the worktree of a run that is under way into a private copy.
func (s Store) Convert(ctx context.Context, c Copy, o Options) (Copy, error) {
	unlock := lock(c.Path)
	at, found := s.open(&c)
	if !found && !c.isWorktree() { // it was not made yet, or this is a reply and it is gone
		unlock()
		earlier := c
		c.State, c.Earlier, o.Base = Planned, &earlier, "HEAD"
		return s.Prepare(ctx, c, o)
	}
	defer unlock()
	if found {
		return at.Copy, nil
	}
	at.books = books{Copy: c}
	err := at.convert(ctx, &c, false)
	return at.Copy, err
}

// convert gives a worktree's folder a clone of its own, with all its files as they are.
func (s *site) convert(ctx context.Context, old *Copy, isReply bool) error {
	base, gitDir := old.worktreeRecord()
	src, err := readSource(ctx, s.Repo, s.Env)
	if err != nil {
		return err
	}
	s.Expect = src.Commit(ctx, "refs/heads/"+s.Branch)
	head := cmp.Or(src.With("--git-dir", gitDir).Commit(ctx, "HEAD"), s.Expect, base)
	if s.Base, s.BaseCommit, s.Start = "HEAD", base, base; isReply {
		s.Start = head
	}
	if err := s.Discard(s.path(), s.inTree(".git")); err != nil {
		return err
	}
	top, err := s.makeTop(ctx, src, head)
	if err != nil {
		return err
	}
	w := &writer{}
	if _, err := s.trusted(top).Run(ctx, "read-tree", head); err != nil {
		return err
	}
	w.copy(ctx, filepath.Join(s.keeperDir(top), "index"), s.inTree(".git/index"))
	if err := cmp.Or(w.err, s.finishOpening()); err != nil {
		return err
	}
	// The commits of its submodules are nowhere else.
	if host.Inside(gitDir, filepath.Join(src.common, "worktrees")) && !exists(filepath.Join(gitDir, "modules")) {
		return os.RemoveAll(gitDir)
	}
	return nil
}

// worktreeDiff reads from the branch's log where it stood when the run began and ended: its
// replies share the branch, and the user may have rebased it.
func (s Store) worktreeDiff(ctx context.Context, c *Copy, run *task.Run) (ops.Diff, error) {
	base, _ := c.worktreeRecord()
	if base == "" {
		return ops.Diff{Files: []ops.ChangedFile{}}, nil
	}
	if run.State.Live() {
		return ops.Diff{}, task.Refuse(task.Conflict, "copy.changes-at-end", c.Path)
	}
	g := git.In(c.Repo, s.Env)
	from, to := span(movesOf(ctx, g, c.Branch), run)
	diff, err := g.Diff(ctx, cmp.Or(from, base), cmp.Or(to, "refs/heads/"+c.Branch))
	if err != nil {
		return diff, errGone(c)
	}
	if exists(s.Home.Run(c.Run)) {
		_ = writeJSON(s.diffFile(c), diff) // else it is worked out again
	}
	return diff, nil
}

// move is an entry in a branch's log.
type move struct {
	id      string
	at      int64 // in seconds
	closing bool
}

// movesOf gives the oldest first, and none if the branch is gone.
func movesOf(ctx context.Context, g git.Git, branch string) (moves []move) {
	log, _ := g.Run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %ce %gs", "refs/heads/"+branch, "--")
	for line := range strings.Lines(log) {
		id, rest, _ := strings.Cut(line, " ")
		stamp, why, _ := strings.Cut(rest[strings.Index(rest, "@{")+2:], "} ")
		at, _ := strconv.ParseInt(stamp, 10, 64)
		moves = append(moves, move{id, at, strings.HasPrefix(why, git.OwnEmail+" commit: ")})
	}
	slices.Reverse(moves)
	return moves
}

// span gives where a run's branch stood before and after it, as far as the log tells. A run
// has at most one closing commit, which came just after its end.
func span(moves []move, run *task.Run) (from, to string) {
	began, ended := run.StartedAt.Std().Unix(), run.EndedAt.Std().Unix()
	var firstClosed bool
	for i, m := range moves {
		// The first run may have closed in the very second in which its reply began.
		isFirstRuns := m.at == began && !firstClosed && slices.ContainsFunc(moves[i:], func(later move) bool { return later.closing && later.at == began }) &&
			(!m.closing || i+1 < len(moves) && moves[i+1].at <= ended+2)
		switch {
		case run.Trigger == task.ByReply && (m.at < began || isFirstRuns):
			from, firstClosed = m.id, firstClosed || m.closing
		case m.closing && m.at <= ended+2:
			return from, m.id
		case m.at > ended:
			return from, to
		}
		to = m.id
	}
	return from, to
}

// retireWorktree removes the folder of a worktree whose run is gone, if its branch holds all of it.
func (s Store) retireWorktree(ctx context.Context, c *Copy) {
	defer lock(c.Path)()
	if !c.isWorktree() {
		return
	}
	_, gitDir := c.worktreeRecord()
	g := git.In(c.Repo, s.Env)
	there := g.With("--git-dir", gitDir, "--work-tree", c.Path, "-C", c.Path)
	if others, err := there.Run(ctx, "ls-files", "--others", "--directory"); err == nil && others == "" && there.Commit(ctx, "HEAD") == g.Commit(ctx, "refs/heads/"+c.Branch) {
		s.removeWorktree(ctx, c)
	}
}

// removeWorktree is refused by git if the folder has changes or a nested repository.
func (s Store) removeWorktree(ctx context.Context, c *Copy) {
	_, _ = git.In(c.Repo, s.Env).Run(ctx, "worktree", "remove", c.Path)
}

// WorktreeBase is the commit that a worktree of format 1 started from, or "".
func (c *Copy) WorktreeBase() string {
	base, _ := c.worktreeRecord()
	return base
}
