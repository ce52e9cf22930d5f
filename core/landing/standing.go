package landing

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"errand/core/message"
	"errand/core/store"
	"errand/core/workcopy/repo"
)

// standing is how a result relates to its target. It holds for as long as seen does.
type standing struct {
	seen          [4]string // the commits of the result, its target, that one's upstream and its pull request's base
	onto          string
	applies       bool
	builtOnTarget bool // the target has all that it builds on
	conflicts     []string
	left          store.Stage // set if the user has dealt with it by hand
	why           message.Phrase
}

// moment is a repository as it stood when it was looked at.
type moment struct {
	*repo.Repo
	scratch *repo.Repo
	refs    repo.Refs
	head    string                    // the branch that is checked out, once that has been asked
	applied map[[2]string]repo.Merged // by a result's commit and a target's
	drifts  sync.Map                  // by two commits: a func that gives the drift between them
}

// drift is how a target has moved on from what a result builds on.
type drift struct {
	paths      pathSet
	tree       string // the target's
	isAncestor bool
}

// each takes results through a step, side by side. It gives those for which that went well.
func each(ctx context.Context, entries []*entry, step func(context.Context, *entry) error) []*entry {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, e := range entries {
		group.Go(func() error {
			if err := step(ctx, e); err != nil {
				e.repo, e.trouble, e.standing = nil, because(err), standing{}
			}
			return nil
		})
	}
	_ = group.Wait()
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.repo == nil })
}

// targetOf takes a run of format 1, which did not note its base's name, to land on what is checked out.
func (m *moment) targetOf(ctx context.Context, base string) repo.Target {
	if base == "" && m.head == "" {
		m.head, _ = m.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	return m.TargetOf(m.refs, cmp.Or(base, m.head))
}

// update gives results their branches' present commits, and their standings.
func (m *moment) update(ctx context.Context, entries []*entry) {
	stale := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		seen := m.see(e)
		return e.busy != nil || seen == e.standing.seen && e.isExamined(seen[0])
	})
	stale = each(ctx, stale, m.follow)
	m.applyAll(ctx, stale)
	each(ctx, stale, m.place)
}

// isExamined is false if its branch has moved, or its task has got another check.
func (e *entry) isExamined(tip string) bool {
	return tip != "" && tip == e.Work.Tip && e.Check == e.source.Round.Job.Spec.Check
}

func (m *moment) see(e *entry) [4]string {
	if e.target.Branch == e.Branch {
		e.target = repo.Target{}
	}
	tip := m.refs.Branch(e.Branch)
	if e.replying && e.Work.Tip != "" {
		// A reply moves the branch just before it ends. It is compared with what was there before.
		tip = e.Work.Tip
	}
	return [4]string{tip, m.refs.Branch(e.target.Branch), m.refs[m.Upstream(e.target)], m.refs[e.Proposal.Into.Tracking()]}
}

// follow begins a new standing, and examines a result whose branch has moved.
func (m *moment) follow(ctx context.Context, e *entry) error {
	seen := m.see(e)
	tip, local, upstream := seen[0], seen[1], seen[2]
	e.standing = standing{seen: seen, onto: local}
	if e.target.Remote != "" && upstream != "" {
		if moved, _ := m.drift(ctx, local, upstream); local == "" || moved.isAncestor { // without a local branch it fails
			e.standing.onto = upstream
		}
	}
	if tip == "" || e.isExamined(tip) {
		return nil
	} else if tip == e.Work.Tip {
		return examine(ctx, m.Repo, e.result, e.Work, e.source)
	}
	work, err := m.OwnWork(ctx, tip, e.Others...)
	if err == nil && !m.holds(ctx, e.standing.onto, tip) { // it may have been rebased by hand
		work, err = m.OwnWork(ctx, tip, append(slices.Clip(e.Others), local, upstream)...)
	}
	if err != nil {
		return err
	}
	return examine(ctx, m.Repo, e.result, work, e.source)
}

func (m *moment) holds(ctx context.Context, branch, commit string) bool {
	return branch != "" && m.IsAncestor(ctx, commit, branch)
}

// targets are where a result may have been merged: its target here, and on the remote.
func (e *entry) targets() []string {
	s := &e.standing
	if s.onto == "" || e.Size.Files == 0 {
		return nil
	}
	return slices.Compact(slices.DeleteFunc([]string{s.onto, s.seen[2], s.seen[3]}, func(id string) bool { return id == "" }))
}

// applyAll makes in one process the trial merges for which git finds the right base by itself.
func (m *moment) applyAll(ctx context.Context, entries []*entry) {
	var pairs [][2]string
	for _, e := range entries {
		for _, onto := range e.targets() {
			if moved, _ := m.drift(ctx, e.Work.From, onto); moved.isAncestor && moved.paths.meets(e.Size.Paths) { // place names a failure
				pairs = append(pairs, [2]string{e.Work.Tip, onto})
			}
		}
	}
	m.applied = map[[2]string]repo.Merged{}
	merged, _ := m.scratch.Clashes(ctx, pairs) // then each is tried by itself
	for i, outcome := range merged {
		m.applied[pairs[i]] = outcome
	}
}

// place completes a standing.
func (m *moment) place(ctx context.Context, e *entry) error {
	s := &e.standing
	merged, err := m.tryTargets(ctx, e)
	switch tip := s.seen[0]; {
	case err != nil && tip != "":
		return err
	case merged:
		s.left, s.why = store.Merged, message.New("landing.merged-by-hand", e.target.Branch)
	case tip == "":
		s.left, s.why = store.Dropped, message.New("landing.deleted-by-hand", e.Branch)
	case e.Size.Files == 0:
		s.left, s.why = store.Dropped, message.New("landing.empty")
	}
	return nil
}

// tryTargets finds out whether a result applies, and tells if one of its targets has it already.
func (m *moment) tryTargets(ctx context.Context, e *entry) (merged bool, err error) {
	for _, onto := range e.targets() {
		moved, err := m.drift(ctx, e.Work.From, onto)
		if err != nil {
			return false, err
		}
		applied, known := m.applied[[2]string{e.Work.Tip, onto}]
		switch {
		case !moved.paths.meets(e.Size.Paths): // no merge is needed to know
			applied = repo.Merged{Clean: true}
		case known && applied.Clean:
			merged = merged || applied.Tree == moved.tree
		default:
			if !known {
				if applied, err = m.scratch.Apply(ctx, onto, e.Work); err != nil {
					return false, err
				}
			}
			merged = merged || m.scratch.Holds(ctx, onto, e.Work, applied)
		}
		if s := &e.standing; onto == s.onto {
			s.applies, s.conflicts, s.builtOnTarget = applied.Clean, applied.Conflicts, moved.isAncestor
		}
	}
	return merged, nil
}

// drift is worked out once for all the results that began at one commit.
func (m *moment) drift(ctx context.Context, from, onto string) (drift, error) {
	get, _ := m.drifts.LoadOrStore([2]string{from, onto}, sync.OnceValues(func() (drift, error) {
		if from == onto {
			return drift{isAncestor: true}, nil
		}
		paths, err := m.Paths(ctx, from, onto)
		tree, treeErr := m.Tree(ctx, onto)
		return drift{newPathSet(paths), tree, m.IsAncestor(ctx, from, onto)}, cmp.Or(err, treeErr)
	}))
	return get.(func() (drift, error))()
}
