package workcopy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/message"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// closeLimit ends a git that waits for ever, as on a pipe that the run put in a file's place.
const closeLimit = 15 * time.Minute

// Close commits what the run left, and gives the user's repository the branch. The copy comes
// back Closed, or Kept if the branch could not take all of the work. Closing twice changes
// nothing. It fails only if ctx ends or nothing can be written, and may then be tried again.
func (s Store) Close(ctx context.Context, c Copy) (Copy, error) {
	defer lock(c.Path)()
	at, found := s.open(&c)
	switch {
	case !found && c.isWorktree():
		at.books = books{Copy: c}
		if err := at.convert(ctx, &c, false); err != nil {
			c.Lose(message.New("copy.cannot-commit", err))
			return c, ctx.Err()
		}
	case !found && c.State == Open:
		c.State = Closed
		c.Lose(message.New("copy.removed-in-use"))
		return c, nil
	case !found:
		return c, nil
	case at.State != Open:
		return at.Copy, nil
	}
	at.Idle = c.Idle
	at.ClosedAt = cmp.Or(at.ClosedAt, time.Now().Unix()) // a second try then makes the same commit
	if err := at.save(); err != nil {
		return c, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, closeLimit, message.Error("copy.git-slow"))
	defer cancel()
	lost, err := at.collect(limited)
	at.State = Kept
	switch {
	case ctx.Err() != nil:
		return c, ctx.Err()
	case supervisor.IsDiskFull(err):
		return c, err
	case !exists(at.Path):
		at.State = Closed
		at.Lose(message.New("copy.removed-in-use"))
	case err != nil:
		at.Lose(message.New("copy.not-committed", task.Brief(message.Of(err), 600), at.Path))
	case len(lost) > 0:
		at.Lose(message.New("copy.work-left", message.SomeOf(distinct(lost)), at.Path))
	default:
		at.State = Closed
	}
	return at.Copy, at.save()
}

// collect gives the places in which work stays behind.
func (s *site) collect(ctx context.Context) (lost []message.Phrase, err error) {
	if err := s.liftLayers(); err != nil {
		return nil, err
	}
	s.makeBox(ctx)
	top := &s.Parts[0]
	l, err := s.newLook(ctx, top)
	if err != nil {
		return nil, err
	}
	defer l.close()
	// Each git here starts a sandbox, so what only reads is asked beside the rest.
	refsOfRun := meanwhile(func() []ref { return l.newRefs(ctx, top) })
	defer refsOfRun()
	if !l.findHead(ctx, s.Start) {
		s.note("copy.history-unreadable")
	}
	if err := l.gather(ctx); err != nil {
		return nil, err
	}
	if err := l.undoSetup(ctx); err != nil {
		return nil, err
	}
	ignored, err := l.followSubmodules(ctx, s.Start)
	if err != nil {
		return nil, err
	}
	ignoredAtTop := meanwhile(func() []string { return l.ignored(ctx) })
	defer ignoredAtTop()
	tip, err := l.commitRest(ctx)
	if err != nil {
		return nil, err
	}
	refs := refsOfRun()
	fetched := l.fetched(ctx, refs)
	l.findStrays(ctx, refs, fetched, tip)
	from, isWork := l.startOfWork(ctx, tip, fetched)
	diff, err := l.Diff(ctx, from, tip)
	if err == nil {
		err = writeJSON(s.diffFile(&s.Copy), diff)
	}
	if err != nil {
		return nil, err
	}
	if open := l.unresolved(ctx); len(open) > 0 {
		l.lost, isWork = append(l.lost, message.New("copy.left-conflict", message.Some(open))), false
	}
	if isWork {
		if err := l.deliver(ctx, tip); err != nil {
			return nil, err
		}
		s.From, s.Tip = from, tip
	} else if s.Expect != "" {
		s.From, s.Tip = s.Start, s.Start
	}
	if len(l.lost) > 0 {
		return l.lost, nil
	}
	return nil, s.keepIgnored(append(ignored, ignoredAtTop()...))
}

// meanwhile starts work, and gives the function that waits for its result.
func meanwhile[T any](work func() T) (wait func() T) {
	wait = sync.OnceValue(work)
	go wait()
	return wait
}

// commitRest commits what the run did not, and gives the last commit.
func (l *look) commitRest(ctx context.Context) (string, error) {
	parent := l.head
	if l.head != l.Start && l.Start != l.BaseCommit {
		// A reply in a kept copy has the earlier run's closing commit only as files.
		if made, _ := l.Run(ctx, "rev-list", "-1", "--format=%ce %P", l.Start); strings.Contains(made, "\n"+git.OwnEmail+" "+l.head) {
			parent = l.Start
		}
	}
	args := []string{"commit-tree", "--no-gpg-sign", l.tree, "-p", parent}
	merges := false
	for other := range strings.FieldsSeq(readPlain(filepath.Join(l.gitDir, "MERGE_HEAD"))) {
		if isID(other) && l.Commit(ctx, other) != "" {
			args, merges = append(args, "-p", other), true
		}
	}
	if committed, err := l.Run(ctx, "rev-parse", parent+"^{tree}"); err != nil || committed == l.tree && !merges {
		return parent, err
	}
	return l.AsErrand(l.ClosedAt).Feed(ctx, cmp.Or(l.Title, l.Name)+"\n", args...)
}

// Release removes the folders of a copy once it is stored as closed.
func (s Store) Release(c *Copy) error {
	defer lock(c.Path)()
	if at, found := s.open(c); found && (at.State == Closed || at.State == Kept && !exists(at.Path)) {
		return at.remove()
	}
	return nil
}

// maxListed bounds the lists that are stored with a run.
const maxListed = 200

// distinct drops what repeats the part before it.
func distinct(parts []message.Phrase) []message.Phrase {
	return slices.CompactFunc(parts, func(a, b message.Phrase) bool { return a.String() == b.String() })
}
