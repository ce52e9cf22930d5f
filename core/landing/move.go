package landing

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
	"errand/core/workcopy/git"
	"errand/core/workcopy/repo"
)

// lockTries waits out a lock that an editor's own git holds for a moment.
const (
	lockTries = 5
	lockPause = 200 * time.Millisecond
)

// move takes a branch forward, and its checkouts' files with it. The results have their Pending.
// That is stored first, so that whatever is killed, they land once or not at all.
func (d *Desk) move(ctx context.Context, g *repo.Repo, m repo.Move, results []*result) error {
	ctx = context.WithoutCancel(ctx)
	plans := make([]pending, len(results))
	for i, r := range results {
		plans[i] = *r.Pending
	}
	for try := 1; ; try++ {
		m.Began = time.Now()
		for i, r := range results {
			plans[i].Move = m
			r.Pending, r.Unfinished = &plans[i], true
		}
		err := d.save(results...)
		if err != nil {
			for _, r := range results {
				r.Pending, r.Unfinished = nil, false
			}
			return err
		}
		err = d.conclude(ctx, g, m, results, true)
		if err == nil || try == lockTries || !strings.Contains(err.Error(), ".lock") {
			return err
		}
		time.Sleep(lockPause)
	}
}

var errNotBegun = message.Error("landing.cut-short")

// conclude sees a move to its end, mends what a killed git left, and records the outcome.
func (d *Desk) conclude(ctx context.Context, g *repo.Repo, m repo.Move, results []*result, begin bool) error {
	checkouts, refusal := g.Checkouts(ctx, m.Branch)
	dir := d.Home.Path("landing", folderOf(m))
	ended, err := d.Runner.Launcher.Run(ctx, dir, func() (supervisor.Spec, []string, error) {
		if !begin {
			return supervisor.Spec{}, nil, errNotBegun
		}
		argv, env, err := g.Command(m, checkouts)
		return supervisor.Spec{Argv: argv, Dir: g.Dir}, env, errors.Join(refusal, err)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if ended.Cause == supervisor.CauseInterrupted || ended.Signal != "" {
		g.Unlock(m, checkouts)
	}
	now := g.Commit(ctx, "refs/heads/"+m.Branch)
	moved := now != "" && g.IsAncestor(ctx, m.New, now)
	var mending error
	var behind []message.Phrase
	for i, c := range checkouts {
		if moved && i > 0 && now == m.New {
			mending = errors.Join(mending, c.Follow(ctx, m))
		} else if i == 0 && now == m.Old && err == nil && ended.Cause != supervisor.CauseSpawn {
			mending = c.TakeBack(ctx, m)
		}
		if moved && now == m.New {
			if names := c.FollowSubmodules(ctx, m.Old, m.New); len(names) > 0 {
				behind = append(behind, message.New("landing.submodule-behind", message.Some(names), c.Dir))
			}
		}
	}
	if mending != nil {
		slog.Warn("cannot bring a checkout in line with its branch", "branch", m.Branch, "cause", mending)
	}
	for i, r := range results {
		plan := r.Pending
		if r.Pending, r.Unfinished = nil, false; moved {
			r.Into, r.Commit = m.Branch, plan.Commit
			d.close(r, plan.Stage, landedAs(plan.Stage, m.Branch, plan.Commit))
			if i == len(results)-1 {
				r.Note = message.Sentences(append([]message.Phrase{r.Note}, behind...)...)
			}
		}
	}
	if err := d.save(results...); err != nil {
		slog.Error("cannot record a landing yet", "cause", err) // the stored plan has it found again
	} else {
		supervisor.Forget(dir)
		_ = os.RemoveAll(dir) // the next start tries again
	}
	switch {
	case moved:
		return nil
	case now != m.Old:
		return errMoved
	case refusal != nil:
		return refusal
	case err != nil:
		return err
	case ended.Tail == "":
		return errNotBegun
	}
	return &git.Error{Stderr: task.OneLine(ended.Tail)}
}

func folderOf(m repo.Move) string { return "move-" + m.New }

// sweep removes what an earlier start left in the home, but for the moves that have yet to be concluded.
func (d *Desk) sweep(open []store.Result) {
	d.Runner.DropTrials()
	folders, _ := os.ReadDir(d.Home.Path("landing")) // mostly there are none
	for _, folder := range folders {
		if !slices.ContainsFunc(open, func(row store.Result) bool {
			plan := decode(row).Pending
			return plan != nil && folderOf(plan.Move) == folder.Name()
		}) {
			_ = os.RemoveAll(d.Home.Path("landing", folder.Name())) // the next start tries again
		}
	}
}

// finish does what a crash kept from being done. A repository that is out of reach is tried again.
func (d *Desk) finish(ctx context.Context, r *result) error {
	g, err := d.open(ctx, r.Repo)
	if err != nil {
		return ctx.Err()
	}
	if r.Pending != nil {
		_ = d.conclude(ctx, g, r.Pending.Move, []*result{r}, false) // if it did not land, it waits as before
	}
	if r.Unfinished {
		d.tidy(ctx, g, r)
	}
	return ctx.Err()
}

// tidy removes the branches and copies of results that have landed or been discarded. It is safe to repeat.
func (d *Desk) tidy(ctx context.Context, g *repo.Repo, results ...*result) {
	branches := map[string]string{}
	for _, r := range results {
		if r.Stage == store.Discarded {
			if err := g.Park(ctx, r.Branch, r.Work.Tip); err != nil {
				slog.Warn("cannot keep a discarded result's commits, so its branch stays", "run", r.Run, "cause", err)
				continue
			}
		}
		d.dropWorktree(ctx, r)
		branches[r.Branch] = r.Work.Tip
		maps.Copy(branches, r.Older)
	}
	_ = g.DropBranches(ctx, branches) // one that is checked out stays
	if ctx.Err() != nil {
		return
	}
	for _, r := range results {
		r.Unfinished = false
	}
	if err := d.save(results...); err != nil {
		slog.Warn("cannot record that results were tidied", "cause", err)
	}
}

// dropWorktree removes a linked worktree of format 1, which has its branch checked out, unless it has changes.
// A copy that was kept holds work that the branch lacked, so only a discard that has expired takes that.
func (d *Desk) dropWorktree(ctx context.Context, r *result) {
	if source, _ := d.Ledger.Source(r.Run); source != nil && source.Round.Copy.State == "" {
		_ = d.copies(ctx).Drop(source.Round.Copy) // then its branch stays too
	}
}
