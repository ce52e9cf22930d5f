package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// List gives the results that wait.
func (d *Desk) List(ctx context.Context) (ops.Review, error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return ops.Review{}, err
	}
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(a.Repo, b.Repo) })
	collisions := d.collisions(ctx, entries)
	review := ops.Review{Results: []ops.Result{}}
	for _, e := range entries {
		shown := e.describe()
		shown.Collides = collisions[e.Run]
		review.Results = append(review.Results, shown)
	}
	return review, nil
}

// Count is how many results List would give.
func (d *Desk) Count(ctx context.Context) (int, error) {
	entries, err := d.survey(ctx)
	return len(entries), err
}

func (e *entry) describe() ops.Result {
	shown := ops.Result{
		Run: e.Run, Version: e.version(), Task: e.run.Task, Title: e.run.Title, Item: e.run.Item, EndedAt: e.run.EndedAt, State: e.run.State, Verdict: e.run.Verdict(),
		Check: e.source.Round.Job.Spec.Check, Repository: e.Repo, Branch: e.Branch, Into: e.target.Branch,
		Files: e.Size.Files, Added: e.Size.Added, Removed: e.Size.Removed, Stage: "waiting",
		CheckIsNew: e.source.CheckIsNew, Warnings: e.warnings(), Revised: e.Revised, PullRequest: e.Proposal.URL, Actions: []string{},
	}
	// Where its leaders have yet to change a file, a follower only seems to conflict.
	shown.Conflicts = slices.DeleteFunc(slices.Clone(e.standing.conflicts), e.leadersTouch)
	shown.Applies = e.standing.applies || len(shown.Conflicts) == 0 && len(e.standing.conflicts) > 0
	shown.Ready = e.notReady().IsZero() && e.target.Branch != "" && (shown.Applies || e.run.Agent != "")
	note := e.Note
	switch {
	case e.busy != nil:
		shown.Stage, note = "landing", e.busy.progress()
		if e.busy.queued.Load() {
			shown.Actions = []string{"stop"}
		}
	case e.replying:
		shown.Stage = "replying"
	case e.repo == nil:
		note = e.trouble
	case e.Proposal.URL != "":
		shown.Stage = "pr"
	}
	if !note.IsZero() && note.Code != "landing.opened" && note.Code != "landing.updated" { // a note is for trouble
		shown.Note = ops.Remarks(note)
	}
	if len(e.follows) > 0 {
		shown.Follows = e.follows[0]
	}
	if e.unavailable().IsZero() {
		shown.Actions = []string{"merge", "discard"}
		if e.repo.HasRemote() {
			shown.Actions = append(shown.Actions, "pr")
		}
		if e.run.Agent != "" {
			shown.Actions = append(shown.Actions, "reply")
		}
	}
	return shown
}

func (e *entry) leadersTouch(file string) bool {
	return slices.ContainsFunc(e.leaders, func(leader *entry) bool { return slices.Contains(leader.Size.Paths, file) || leader.leadersTouch(file) })
}

func (r *result) version() string { return fmt.Sprintf("%d-%.12s", r.Run, r.Work.Tip) }

// unavailable says why nothing can be done to a result just now.
func (e *entry) unavailable() message.Phrase {
	switch {
	case e.isUnseen:
		return message.New("landing.changed")
	case e.busy != nil:
		return message.New("landing.busy")
	case e.replying:
		return message.New("landing.replying")
	}
	return e.trouble
}

// notReady says why a result lands only if it is named.
func (e *entry) notReady() message.Phrase {
	switch warnings := e.warnings(); {
	case !e.unavailable().IsZero():
		return e.unavailable()
	case !e.run.Clean():
		return message.New("landing.not-done", e.run.State.Label(e.run.Verdict()))
	case len(warnings) > 1:
		return message.New("landing.warned-more", warnings[0].Phrase, len(warnings)-1)
	case len(warnings) > 0:
		return warnings[0].Phrase
	case e.Proposal.URL != "":
		return message.New("landing.proposed", e.Proposal.URL)
	}
	for _, leader := range e.leaders {
		if leader.busy == nil && !leader.notReady().IsZero() {
			return message.New("landing.follows", leader.run.Task)
		}
	}
	return message.Phrase{}
}

// Diff gives all that a result would land, or what its latest reply changed.
func (d *Desk) Diff(ctx context.Context, q ops.ResultDiffQuery) (ops.Diff, error) {
	entries, err := d.survey(ctx)
	if err != nil {
		return ops.Diff{}, err
	}
	e, err := d.pick(entries, ops.ResultRef{RunRef: q.RunRef})
	switch {
	case err != nil:
		return ops.Diff{}, err
	case q.Since:
		return d.Runner.Diff(ctx, e.run)
	case e.repo == nil:
		return ops.Diff{}, task.Refusal(task.Conflict, e.trouble)
	}
	// A run stores its own diff when it ends, and reading that is quicker than asking git.
	if c, _ := d.Runner.Ended(ctx, e.Run); c != nil && c.From == e.Work.From && c.Tip == e.Work.Tip {
		return d.Runner.Diff(ctx, e.run)
	}
	return e.repo.Diff(ctx, e.Work.From, e.Work.Tip)
}

// Describe says what has become of a run's result, or nothing if it left none.
func (d *Desk) Describe(run int64) (*ops.Fate, error) {
	r, err := d.find(run)
	if r == nil || r.Stage == store.New {
		return nil, err
	}
	fate := &ops.Fate{Stage: string(r.Stage), Into: r.Into, Commit: r.Commit, PullRequest: r.Proposal.URL, Undoable: r.canUndo()}
	if !r.Note.IsZero() {
		fate.Note = ops.Remarks(r.Note)
	}
	return fate, nil
}
