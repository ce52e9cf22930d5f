package workcopy

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"

	"errand/core/host"
	"errand/core/workcopy/git"
)

// PlanTrial names a copy that is only for checking, and is then dropped.
func PlanTrial(home host.Home) Copy {
	name := "landing-" + strings.ToLower(rand.Text()[:8])
	return Copy{State: Planned, Trial: true, Name: name, Path: home.Path("worktrees", name), Branch: git.BranchPrefix + name}
}

// Advance checks another commit out in a trial copy in which only the user's own code has run.
func (s Store) Advance(ctx context.Context, c *Copy, commit string) error {
	defer lock(c.Path)()
	at, found := s.open(c)
	if !found {
		return errRemoved
	}
	at.OwnCode, at.Parts[0].Start = false, commit
	if err := at.checkOut(ctx, &at.Parts[0]); err != nil {
		return err
	}
	w := &writer{err: at.save()}
	w.file(filepath.Join(at.Path, ".git", "refs", "heads", at.Branch), commit+"\n")
	*c = at.Copy
	return w.err
}

// LastMessage is the message of the latest commit in a copy, as its hooks left it.
func (c *Copy) LastMessage() string {
	if !reachable(c.Path, ".git/COMMIT_EDITMSG") {
		return ""
	}
	return readPlain(filepath.Join(c.Path, ".git", "COMMIT_EDITMSG"))
}

// Drop removes a copy's folders with all that they hold, unless a later run has taken them over.
func (s Store) Drop(c *Copy) error {
	defer lock(c.Path)()
	if at, found := s.open(c); found {
		return at.remove()
	}
	if c.isWorktree() {
		s.removeWorktree(context.Background(), c) // the user may have gone on working in it
	}
	return nil
}

// DropTrial removes a trial copy, however far its making had got.
func (s Store) DropTrial(name string) error {
	c := &Copy{Path: s.Home.Path("worktrees", name)}
	defer lock(c.Path)()
	return s.Discard(c.Path, s.side(c))
}
