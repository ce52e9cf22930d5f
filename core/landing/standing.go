package landing

import (
	"cmp"
	"context"
	"path"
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

// view is a repository at one moment.
type view struct {
	*repo.Repo
	scratch *repo.Repo
	refs    repo.Refs
	drifts  sync.Map // by two commits: a func that gives the drift between them
}

// drift is how a target has moved on from what a result builds on.
type drift struct {
	paths      pathSet
	isAncestor bool
}

func (v *view) each(entries []*entry, look func(*entry)) {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, e := range entries {
		group.Go(func() error { look(e); return nil })
	}
	_ = group.Wait()
}

// targetOf takes a run of format 1, which did not note its base's name, to land on what is checked out.
func (v *view) targetOf(ctx context.Context, base string) repo.Target {
	if base == "" {
		base, _ = v.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	return v.TargetOf(v.refs, base)
}

// update gives a result its branch's present commit, and its standing.
func (v *view) update(ctx context.Context, e *entry) error {
	local, upstream := v.refs.Branch(e.target.Branch), v.refs[v.Upstream(e.target)]
	tip := v.refs.Branch(e.Branch)
	if e.target.Branch == e.Branch {
		e.target, local, upstream = repo.Target{}, "", ""
	}
	s := standing{seen: [4]string{tip, local, upstream, v.refs[e.Proposal.Into.Tracking()]}, onto: local}
	if s.seen == e.standing.seen && e.Work.Tip == tip && tip != "" {
		return nil
	}
	if e.target.Remote != "" && (local == "" || v.IsAncestor(ctx, local, upstream)) {
		s.onto = upstream
	}
	if tip != "" && tip != e.Work.Tip {
		work, err := v.OwnWork(ctx, tip, e.Others...)
		if err == nil && !v.holds(ctx, s.onto, tip) { // it may have been rebased by hand
			work, err = v.OwnWork(ctx, tip, append(slices.Clip(e.Others), local, upstream)...)
		}
		if err == nil {
			err = examine(ctx, v.Repo, e.result, work, e.source)
		}
		if err != nil {
			return err
		}
	}
	merged, err := v.place(ctx, e, &s, upstream, s.seen[3])
	switch {
	case err != nil && tip != "":
		return err
	case merged:
		s.left, s.why = store.Merged, message.New("landing.merged-by-hand", e.target.Branch)
	case tip == "":
		s.left, s.why = store.Dropped, message.New("landing.deleted-by-hand", e.Branch)
	case e.Size.Files == 0:
		s.left, s.why = store.Dropped, message.New("landing.empty")
	}
	e.standing = s
	return nil
}

func (v *view) holds(ctx context.Context, branch, commit string) bool {
	return branch != "" && v.IsAncestor(ctx, commit, branch)
}

// place finds out whether a result applies, and tells if its target has it already, here or on the remote.
func (v *view) place(ctx context.Context, e *entry, s *standing, upstream, proposedTo string) (merged bool, err error) {
	if s.onto == "" || e.Size.Files == 0 {
		return false, nil
	}
	for _, onto := range slices.Compact([]string{s.onto, cmp.Or(upstream, s.onto), cmp.Or(proposedTo, upstream, s.onto)}) {
		moved, err := v.drift(ctx, e.Work.From, onto)
		if err != nil {
			return false, err
		}
		applied := repo.Merged{Clean: true}
		if moved.paths.meets(e.Size.Paths) { // else no merge is needed to know
			if applied, err = v.scratch.Apply(ctx, onto, e.Work); err != nil {
				return false, err
			}
			merged = merged || v.scratch.Holds(ctx, onto, e.Work, applied)
		}
		if onto == s.onto {
			s.applies, s.conflicts, s.builtOnTarget = applied.Clean, applied.Conflicts, moved.isAncestor
		}
	}
	return merged, nil
}

// drift is worked out once for all the results that began at one commit.
func (v *view) drift(ctx context.Context, from, onto string) (drift, error) {
	get, _ := v.drifts.LoadOrStore([2]string{from, onto}, sync.OnceValues(func() (drift, error) {
		if from == onto {
			return drift{isAncestor: true}, nil
		}
		paths, err := v.Paths(ctx, from, onto)
		return drift{newPathSet(paths), v.IsAncestor(ctx, from, onto)}, err
	}))
	return get.(func() (drift, error))()
}

// pathSet is true for its files, and false for the folders above them.
type pathSet map[string]bool

func newPathSet(files []string) pathSet {
	set := pathSet{}
	for _, name := range files {
		for dir := path.Dir(name); dir != "." && !set[dir]; dir = path.Dir(dir) {
			set[dir] = false
		}
		set[name] = true
	}
	return set
}

// meets is true if one of the files is in the set, or is a file on one side and a folder on the other.
func (set pathSet) meets(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		_, found := set[name]
		for dir := path.Dir(name); dir != "." && !found; dir = path.Dir(dir) {
			found = set[dir]
		}
		return found
	})
}
