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

// maxPairs bounds the trial merges of one list. Those that are left out are tried for the next.
const maxPairs = 2000

// collisions finds the results that each apply, but not together.
func (d *Desk) collisions(ctx context.Context, entries []*entry) map[int64][]ops.Collision {
	d.books.Lock()
	defer d.books.Unlock()
	known := map[[2]string][]string{}
	var all, untried [][2]*entry
	for i, a := range entries {
		paths := newPathSet(a.Size.Paths)
		for _, b := range entries[i+1:] {
			related := slices.Contains(a.follows, b.Run) || slices.Contains(b.follows, a.Run)
			if a.repo == nil || a.repo != b.repo || a.standing.onto != b.standing.onto || !a.standing.applies || !b.standing.applies || related || !paths.meets(b.Size.Paths) {
				continue
			}
			all = append(all, [2]*entry{a, b})
			if files, tried := d.clashes[pairOf(a, b)]; tried {
				known[pairOf(a, b)] = files
			} else if len(untried) < maxPairs {
				untried = append(untried, [2]*entry{a, b})
			}
		}
	}
	for len(untried) > 0 {
		end := slices.IndexFunc(untried, func(pair [2]*entry) bool { return pair[0].repo != untried[0][0].repo })
		if end < 0 {
			end = len(untried)
		}
		d.tryPairs(ctx, untried[:end], known)
		untried = untried[end:]
	}
	d.clashes = known
	found := map[int64][]ops.Collision{}
	for _, pair := range all {
		if a, b := pair[0], pair[1]; len(known[pairOf(a, b)]) > 0 {
			found[a.Run] = append(found[a.Run], ops.Collision{Run: b.Run, Task: b.run.Task, Files: known[pairOf(a, b)]})
			found[b.Run] = append(found[b.Run], ops.Collision{Run: a.Run, Task: a.run.Task, Files: known[pairOf(a, b)]})
		}
	}
	return found
}

func pairOf(a, b *entry) [2]string { return [2]string{a.Work.Tip, b.Work.Tip} }

// tryPairs merges pairs of one repository's results. What fails stays untried.
func (d *Desk) tryPairs(ctx context.Context, pairs [][2]*entry, known map[[2]string][]string) {
	scratch, remove, err := pairs[0][0].repo.Scratch(d.Home.Path("landing"))
	if err != nil {
		return
	}
	defer remove()
	placed := map[*entry]string{}
	commits := make([][2]string, len(pairs))
	for i, pair := range pairs {
		if pair[0].Work.From == pair[1].Work.From || pair[0].standing.builtOnTarget && pair[1].standing.builtOnTarget { // git then finds the right base by itself
			commits[i] = pairOf(pair[0], pair[1])
			continue
		}
		for side, e := range pair {
			if placed[e] == "" {
				applied, err := scratch.Apply(ctx, e.standing.onto, e.Work)
				if err != nil {
					return
				}
				placed[e], _ = scratch.Draft(ctx, applied.Tree, e.standing.onto) // the merge then fails
			}
			commits[i][side] = placed[e]
		}
	}
	merged, _ := scratch.Clashes(ctx, commits)
	for i, m := range merged {
		known[pairOf(pairs[i][0], pairs[i][1])] = m.Conflicts
	}
}

// pick finds the waiting result that the user means.
func (d *Desk) pick(entries []*entry, ref ops.ResultRef) (*entry, error) {
	var key int64
	if ref.Name != "" {
		t, err := d.Store.Task(ref.Name)
		if err != nil {
			return nil, err
		}
		key = t.Key
	} else if ref.Run == 0 {
		return nil, task.RefuseField("name", "landing.name-one")
	}
	meant, err := d.meant(key, ref.Run)
	if err != nil {
		return nil, err
	}
	var found []*entry
	var runs []message.Phrase
	for _, e := range entries {
		if ref.Run == 0 && e.TaskKey == key || ref.Run != 0 && meant != nil && e.Run == meant.Run {
			found, runs = append(found, e), append(runs, message.New("common.plain", e.Run))
		}
	}
	what := message.Plain(ref.Name)
	if ref.Run != 0 {
		what = message.New("landing.run", ref.Run)
	}
	switch {
	case len(found) == 1:
		found[0].isUnseen = ref.Version != "" && ref.Version != found[0].version()
		return found[0], nil
	case len(found) > 1:
		return nil, task.Refuse(task.Invalid, "landing.several", ref.Name, len(found), message.List(runs...))
	case meant != nil && !meant.Note.IsZero():
		return nil, task.Refuse(task.Conflict, "landing.none-since", what, meant.Note)
	}
	return nil, task.Refuse(task.NotFound, "landing.none", what)
}

// meant is a run's result or, without a run, the one of a task's that last left the list.
func (d *Desk) meant(taskKey, run int64) (*result, error) {
	var row *store.Result
	var err error
	if run != 0 {
		row, err = d.Store.ResultOf(run)
	} else {
		row, err = d.Store.LastClosedResult(taskKey)
	}
	if row == nil || taskKey != 0 && row.TaskKey != taskKey {
		return nil, err
	}
	return decode(*row), nil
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
