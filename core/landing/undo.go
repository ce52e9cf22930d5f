package landing

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
	"errand/core/workcopy/repo"
)

func (r *result) canUndo() bool {
	return r.Stage == store.Discarded || r.Commit != "" && (r.Stage == store.Landed || r.Stage == store.Reverted)
}

// Undo takes back what was last done to a run's result or, without a run, to one of a task's.
// It gives nil if there is no such result.
func (d *Desk) Undo(ctx context.Context, taskKey int64, request ops.UndoRequest) (*ops.Undo, error) {
	if _, err := d.survey(ctx); err != nil {
		return nil, err
	}
	r, err := d.meant(taskKey, request.Run)
	if r == nil || r.Stage == store.Waiting {
		return nil, err
	} else if !r.canUndo() && !d.wasUnmerged(ctx, r) {
		return nil, task.Refuse(task.Conflict, "landing.no-undo", r.Run, r.Note)
	}
	g, err := d.open(ctx, r.Repo)
	if err != nil {
		return nil, refused(err)
	}
	unlock, err := host.Reserve(ctx, g.Common) // against a landing
	if err != nil {
		return nil, err
	}
	defer unlock()
	source, err := d.Ledger.Source(r.Run)
	if source == nil {
		return nil, err
	}
	t := d.claim(&entry{result: r, source: source, run: &source.Run, repo: g})
	if t == nil {
		return nil, task.Refuse(task.Conflict, "landing.changed")
	}
	defer d.release(waits, message.Phrase{}, t)
	undo := &ops.Undo{Run: r.Run, Checkout: r.Repo, Plan: fmt.Sprint(t.Stage, "-", t.Commit, t.Work.Tip), Files: []ops.UndoFile{}, Branch: t.Into}
	if request.Plan != "" && request.Plan != undo.Plan {
		return nil, task.Refuse(task.Conflict, "landing.changed")
	}
	if t.Stage == store.Discarded || t.Stage == store.Merged {
		undo.Takes, undo.Branch = "discard", t.Branch
		err = d.bringBack(ctx, t, request.Preview)
	} else {
		undo.Takes, undo.Redo, undo.Commits = "merge", t.Stage == store.Reverted, []string{t.Commit}
		undo.Files, err = d.revert(ctx, t, request.Preview)
	}
	return undo, refused(err)
}

// wasUnmerged is true for a result that the user merged by hand, as if to try it, and has taken out again.
func (d *Desk) wasUnmerged(ctx context.Context, r *result) bool {
	g, err := d.open(ctx, r.Repo)
	if err != nil || r.Stage != store.Merged {
		return false
	}
	refs, _ := g.Refs(ctx) // without them it has no branch
	target := g.TargetOf(refs, r.Base)
	holds := func(tip string) bool { return tip != "" && g.Has(ctx, tip, r.Work) }
	return refs.Branch(r.Branch) != "" && !slices.ContainsFunc([]string{refs.Branch(target.Branch), refs[g.Upstream(target)], refs[r.Proposal.Into.Tracking()]}, holds)
}

func refused(err error) error {
	if err == nil {
		return nil
	}
	return task.Refusal(task.Conflict, message.Of(err))
}

func (d *Desk) bringBack(ctx context.Context, t *ticket, preview bool) error {
	if preview {
		return nil
	}
	t.Unfinished = t.Stage == store.Discarded // if this is cut short, it is discarded once more
	if err := d.save(t.result); err != nil {
		return err
	} else if err := t.repo.Unpark(ctx, t.Branch, t.Work.Tip); err != nil {
		return err
	}
	t.Stage, t.Note, t.Unfinished = store.Waiting, message.Phrase{}, false
	return d.save(t.result)
}

// revert adds a commit that takes the last one back. No check is run, since it may test what that added.
func (d *Desk) revert(ctx context.Context, t *ticket, preview bool) (files []ops.UndoFile, err error) {
	g, branch := t.repo, t.Into
	old := g.Commit(ctx, "refs/heads/"+branch)
	if old == "" {
		return nil, message.Error("landing.no-branch", branch, t.Repo)
	}
	back, err := g.Apply(ctx, old, repo.Work{From: t.Commit, Tip: t.Commit + "^"})
	if err != nil {
		return nil, err
	} else if !back.Clean {
		return nil, message.Error("landing.built-on", branch, message.Some(back.Conflicts), t.Commit)
	}
	changes, err := g.Changes(ctx, old, back.Tree)
	if err != nil {
		return nil, err
	} else if len(changes) == 0 {
		return nil, message.Error("landing.not-there", branch)
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		file := ops.UndoFile{Path: name, Action: "restore"}
		if changes[name].Deletes() {
			file.Action = "delete"
		}
		files = append(files, file)
	}
	theirs, err := d.uncommitted(ctx, g, branch)
	if err == nil {
		err = inTheWay(theirs, changes)
	}
	if err != nil || preview {
		return files, err
	}
	subject, _ := g.Run(ctx, "log", "-1", "--no-show-signature", "--format=%s", t.Commit) // it has just been read
	head, err := g.Sign(ctx, back.Tree, old, fmt.Sprintf("Revert \"%s\"\n\nThis reverts commit %s.\n", subject, t.Commit))
	if err != nil {
		return nil, err
	}
	t.Pending = &pending{Stage: store.Reverted, Commit: head}
	if t.Stage == store.Reverted {
		t.Pending.Stage = store.Landed
	}
	return files, d.move(ctx, g, repo.Move{Branch: branch, Old: old, New: head}, []*result{t.result})
}
