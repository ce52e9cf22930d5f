package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

// Work is a result's own change: that from From, a commit or a tree, to the commit Tip.
type Work struct {
	From string `json:"from"`
	Tip  string `json:"tip"`
}

// OwnWork finds what tip adds to the commits of others that it builds on.
func (r *Repo) OwnWork(ctx context.Context, tip string, others ...string) (Work, error) {
	others = slices.DeleteFunc(slices.Clone(others), func(id string) bool { return id == "" })
	found, err := r.Run(ctx, slices.Concat([]string{"merge-base", "--all", tip}, others)...)
	if err != nil { // one of them may have been collected as garbage
		others = slices.DeleteFunc(others, func(id string) bool { return r.Commit(ctx, id) == "" })
		found, err = r.Run(ctx, slices.Concat([]string{"merge-base", "--all", tip}, others)...)
	}
	bases := strings.Fields(found)
	if err != nil || len(bases) == 0 {
		return Work{}, message.Error("repo.unrelated")
	}
	from := bases[0]
	for _, other := range bases[1:] {
		merged, err := r.merge(ctx, [][2]string{{from, other}})
		if err == nil {
			from, err = r.Draft(ctx, merged[0].Tree, from, other)
		}
		if err != nil {
			return Work{}, err
		}
	}
	return Work{from, tip}, nil
}

// Merged is the outcome of a merge. Where there are conflicts, the tree has markers.
type Merged struct {
	Tree      string
	Clean     bool
	Conflicts []string
	// Stages are the sides of each conflict, as git update-index --index-info takes them.
	Stages []string
}

// Apply puts a change on top of a commit, whatever the history between the two.
func (r *Repo) Apply(ctx context.Context, onto string, w Work) (Merged, error) {
	if onto == w.From {
		tree, err := r.Tree(ctx, w.Tip)
		return Merged{Tree: tree, Clean: true}, err
	}
	base, err := r.Draft(ctx, w.From)
	if err != nil {
		return Merged{}, err
	}
	ours, oursErr := r.Draft(ctx, w.Tip, base)
	theirs, theirsErr := r.Draft(ctx, onto, base)
	if err := cmp.Or(oursErr, theirsErr); err != nil {
		return Merged{}, err
	}
	merged, err := r.merge(ctx, [][2]string{{ours, theirs}})
	if err != nil {
		return Merged{}, err
	}
	return merged[0], nil
}

// Clashes merges pairs of commits, all in one process, and gives each pair's conflicts.
func (r *Repo) Clashes(ctx context.Context, pairs [][2]string) ([]Merged, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	return r.merge(ctx, pairs)
}

func (r *Repo) merge(ctx context.Context, pairs [][2]string) ([]Merged, error) {
	g := r.With("-c", "merge.renormalize=false", "-c", "merge.directoryRenames=true")
	for key, driver := range r.config {
		// A merge driver may be one of the project's scripts, which a run may have changed.
		if strings.HasPrefix(key, "merge.") && strings.HasSuffix(key, ".driver") && driver != "true" {
			g = g.With("-c", key+"=git merge-file --marker-size=%L %A %O %B")
		}
	}
	var input strings.Builder
	for _, pair := range pairs {
		input.WriteString(pair[0] + " " + pair[1] + "\n")
	}
	out, err := g.Feed(ctx, input.String(), "merge-tree", "--stdin", "--no-messages")
	if err != nil && strings.Contains(err.Error(), "usage: git merge-tree") {
		return nil, message.Error("repo.old-git")
	} else if err != nil {
		return nil, err
	}
	var all []Merged
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00\x00"), "\x00\x00") {
		fields := strings.Split(record, "\x00")
		if len(fields) < 2 {
			return nil, &git.Error{Stderr: record}
		}
		m := Merged{Clean: fields[0] == "1", Tree: fields[1], Stages: fields[2:]}
		for _, stage := range m.Stages {
			_, name, _ := strings.Cut(stage, "\t")
			m.Conflicts = append(m.Conflicts, name)
		}
		m.Conflicts = slices.Compact(m.Conflicts)
		all = append(all, m)
	}
	return all, nil
}

// Has is Holds for a change that has yet to be applied.
func (r *Repo) Has(ctx context.Context, tip string, w Work) bool {
	applied, err := r.Apply(ctx, tip, w)
	return err == nil && r.Holds(ctx, tip, w, applied)
}

// searched is how many of a branch's commits Holds tries.
const searched = 20

// Holds is true if a branch has had a change, merged, squashed or picked, even if it has
// since built on it. applied is the change on the branch's tip.
func (r *Repo) Holds(ctx context.Context, tip string, w Work, applied Merged) bool {
	switch {
	case applied.Clean:
		tree, _ := r.Tree(ctx, tip) // it has just been merged
		return applied.Tree == tree || r.IsAncestor(ctx, w.Tip, tip)
	case r.IsAncestor(ctx, w.Tip, tip):
		return true
	case len(applied.Conflicts) == 0:
		return false
	}
	list, _ := r.Run(ctx, "rev-list", "--reverse", "--no-commit-header", "--format=%H %T", tip, "--not", w.Tip, "--", applied.Conflicts[0])
	ids := strings.Fields(list)
	var pairs [][2]string
	for commit := range slices.Chunk(ids[:min(len(ids), 2*searched)], 2) {
		pairs = append(pairs, [2]string{w.Tip, commit[0]})
	}
	var merged []Merged
	if r.IsAncestor(ctx, w.From, tip) { // git then finds the right base by itself
		merged, _ = r.Clashes(ctx, pairs) // else each is tried by itself
	}
	for i, pair := range pairs {
		if i == len(merged) {
			m, _ := r.Apply(ctx, pair[1], w) // one that fails is not clean
			merged = append(merged, m)
		}
		if merged[i].Clean && merged[i].Tree == ids[2*i+1] {
			return true
		}
	}
	return false
}
