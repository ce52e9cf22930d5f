package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"errand/core/workcopy/git"
)

const (
	detached = "HEAD"
	stashRef = "refs/stash"
)

// head is a branch's full name, or detached, with its commit. A new branch has none.
type head struct{ Ref, Commit string }

type ref struct{ Name, Object, Subject string }

// history is a repository's state, apart from its files.
type history struct {
	Head   head
	Refs   []ref // branches, tags and every stash
	Staged []change
}

func (h history) commitOf(name string) string {
	if i := slices.IndexFunc(h.Refs, func(r ref) bool { return r.Name == name }); i >= 0 {
		return h.Refs[i].Object
	}
	return ""
}

// lacks is true of a branch or tag whose name is free, and of a stash that is not on the list.
func (h history) lacks(refs []ref) []ref {
	key := func(r ref) ref {
		if r.Name != stashRef {
			return ref{Name: r.Name}
		}
		return ref{Object: r.Object}
	}
	has := map[ref]bool{}
	for _, r := range h.Refs {
		has[key(r)] = true
	}
	return slices.DeleteFunc(slices.Clone(refs), func(r ref) bool { return has[key(r)] })
}

// refs reads all of a history but what is staged.
func (g userGit) refs(ctx context.Context) (h history, err error) {
	listed, err := g.Run(ctx, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads", "refs/tags", stashRef)
	if err != nil {
		return h, err
	}
	for line := range strings.Lines(listed) {
		object, name, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
		if line[0] == '*' {
			h.Head = head{name, object}
		}
		if name != stashRef {
			h.Refs = append(h.Refs, ref{Name: name, Object: object})
			continue
		}
		stashes, err := g.List(ctx, "log", "-z", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", stashRef, "--")
		if err != nil {
			return h, err
		}
		for _, stash := range slices.Backward(stashes) {
			object, subject, _ := strings.Cut(stash, " ")
			h.Refs = append(h.Refs, ref{stashRef, object, subject})
		}
	}
	if h.Head.Ref != "" {
		return h, nil
	}
	// It is on a branch that has no commit yet, or on none.
	if h.Head.Ref, _, err = g.ask(ctx, "symbolic-ref", "-q", "HEAD"); err == nil && h.Head.Ref == "" {
		h.Head.Ref = detached
		h.Head.Commit, err = g.Run(ctx, "rev-parse", "--verify", "HEAD")
	}
	return h, err
}

// history also holds what is staged, which may exist nowhere else.
func (g userGit) history(ctx context.Context, v *vault) (h history, err error) {
	if h, err = g.refs(ctx); err != nil {
		return h, err
	} else if h.Staged, err = g.staged(ctx, h.Head.Commit); err != nil {
		return h, err
	}
	return h, g.holdObjects(ctx, v, ends(h.Staged))
}

// wayBack is the step from the repository as it is to what it was, without the files.
func (g userGit) wayBack(ctx context.Context, was history, mirror, v *vault) (back step, err error) {
	is, err := g.refs(ctx)
	if err != nil {
		return back, err
	}
	back = step{From: is.Head, To: was.Head, Branch: was.Head.Ref, Origin: was.Head.Commit, Staged: was.Staged}
	back.Lost = slices.DeleteFunc(is.lacks(was.Refs), func(r ref) bool {
		return strings.HasPrefix(r.Name, "refs/heads/"+git.BranchPrefix) && r.Name != was.Head.Ref // Errand removes those itself
	})
	if is.Head.Ref == was.Head.Ref {
		back.To = is.Head
	} else {
		back.To.Commit = cmp.Or(is.commitOf(was.Head.Ref), was.Head.Commit)
		if cmp.Or(was.commitOf(is.Head.Ref), back.Origin) == back.Origin {
			if back.Forked, err = g.contains(ctx, is.Head.Commit, back.Origin); err != nil {
				return back, err
			}
		}
	}
	if back.Tree, err = g.between(ctx, back.To.Commit, back.Origin); err != nil {
		return back, err
	} else if back.Commits, err = g.commits(ctx, back.Origin, back.To.Commit); err != nil {
		return back, err
	}
	for _, e := range ends(back.Staged) {
		if *e, err = v.take(*e, mirror); err != nil {
			return back, err
		}
	}
	staged, err := g.staged(ctx, back.Origin)
	if err != nil {
		return back, err
	}
	back.Index = across(staged, back.Staged)
	return back, g.holdObjects(ctx, v, ends(back.Tree, back.Index))
}

// across takes two ways from one commit, and gives the way from the end of the first to the end of the second.
func across(first, second []change) []change {
	ways := map[string]change{}
	for _, c := range first {
		ways[c.Path] = change{c.Path, c.To, c.From}
	}
	for _, c := range second {
		if other, both := ways[c.Path]; both {
			c.From = other.From
		}
		ways[c.Path] = c
	}
	all := slices.SortedFunc(maps.Values(ways), byPath)
	return slices.DeleteFunc(all, func(c change) bool { return c.From.same(c.To) })
}

// contains is true if a commit's history has another, which is so of none at all.
func (g userGit) contains(ctx context.Context, commit, other string) (bool, error) {
	if other == "" || commit == "" || commit == other {
		return other == "" || commit == other, nil
	}
	_, yes, err := g.ask(ctx, "merge-base", "--is-ancestor", other, commit)
	return yes, err
}

// commits names the latest of those that lead from one commit to another.
func (g userGit) commits(ctx context.Context, from, to string) ([]string, error) {
	if to == "" || from == to {
		return nil, nil
	}
	if from != "" {
		to = from + ".." + to
	}
	return g.List(ctx, "log", "-z", "--no-show-signature", "--max-count=100", "--encoding=UTF-8", "--format=%h %s", to, "--")
}
