package workcopy

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"errand/core/workcopy/git"
)

// A run may rebase onto the commits of others, or merge them in. This file tells those from its own.

// isOnBranch tells a run that moved its branch from one that only went to look at another.
func (l *look) isOnBranch(ctx context.Context) bool {
	head, _ := l.asData(l.gitDir).Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	return head == "refs/heads/"+l.Branch
}

// startOfWork gives what the run's own changes apply to, and whether tip needs a branch.
// fetched are commits of others that the user did not have at the start.
func (l *look) startOfWork(ctx context.Context, tip string, fetched []string) (from string, isWork bool) {
	if tip == l.Start {
		return tip, false
	}
	list, err := l.revList(ctx, notIn(fetched), "--boundary", tip)
	var known []string
	for line := range strings.FieldsSeq(list) {
		if id, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			known = append(known, id)
		}
	}
	l.Others = slices.DeleteFunc(slices.Clone(known), func(id string) bool { return id == l.Start || l.IsAncestor(ctx, id, l.Start) })
	if m := l.Merging; m != nil && l.IsAncestor(ctx, m.Commit, tip) {
		return m.Tree, true
	}
	switch onBranch := l.isOnBranch(ctx); {
	case err == nil && list == "" && !onBranch:
		return tip, false
	case err == nil && list == "" && l.IsAncestor(ctx, l.Start, tip): // it has only caught up
		return tip, l.Expect != ""
	case len(known) == 0 || len(known) == 1 && known[0] == l.Start:
		return l.Start, true
	case onBranch || l.Start != l.BaseCommit: // it may have rewritten the commits that it began with
		known = append(known, l.Start)
	}
	newest, _ := l.Run(ctx, append([]string{"merge-base", "--independent"}, known...)...)
	if known = strings.Fields(newest); len(known) == 1 {
		return known[0], true
	} else if len(known) == 2 {
		// With a conflict this gives a tree too, against which the diff shows how it was resolved.
		merged, _ := l.Run(ctx, "merge-tree", "--write-tree", known[0], known[1])
		if merged, _, _ = strings.Cut(merged, "\n"); isID(merged) {
			return merged, true
		}
	}
	return l.Start, true
}

// fetched gives the commits that the run fetched, unless they hold what it pushed.
func (l *look) fetched(ctx context.Context, refs []ref) (ids []string) {
	var pushed []string
	for _, r := range refs {
		if r.isRemote() && strings.Contains(readPlain(filepath.Join(l.gitDir, "logs", r.name)), "\tupdate by push") {
			pushed = append(pushed, r.id)
		} else if r.isRemote() {
			ids = append(ids, r.id)
		}
	}
	for line := range strings.Lines(readPlain(filepath.Join(l.gitDir, "FETCH_HEAD"))) {
		if id, _, _ := strings.Cut(line, "\t"); isID(id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	offered := l.offered(ctx) // a run could hide its own commits behind a made-up ref
	return slices.DeleteFunc(ids, func(id string) bool {
		return !offered[id] || slices.ContainsFunc(pushed, func(own string) bool { return l.IsAncestor(ctx, own, id) })
	})
}

// offered gives the commits that the user's own remotes name, apart from runs' branches.
// Without an answer, the diff shows too much.
func (l *look) offered(ctx context.Context) map[string]bool {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	theirs, ids := git.In(l.Repo, l.Store.Env), map[string]bool{}
	remotes, _ := theirs.Run(ctx, "remote")
	for remote := range strings.FieldsSeq(remotes) {
		list, _ := theirs.Run(ctx, "ls-remote", "--", remote)
		for line := range strings.Lines(list) {
			if id, name, _ := strings.Cut(line, "\t"); !strings.HasPrefix(name, "refs/heads/"+git.BranchPrefix) {
				ids[id] = true
			}
		}
	}
	return ids
}

// notIn has rev-list leave out what these commits hold.
func notIn(ids []string) string {
	var input strings.Builder
	for _, id := range ids {
		input.WriteString("^" + id + "\n")
	}
	return input.String()
}
