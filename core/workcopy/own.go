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
	var others strings.Builder
	for _, id := range fetched {
		others.WriteString("^" + id + "\n")
	}
	list, err := l.revList(ctx, others.String(), "--boundary", tip)
	var known []string
	for line := range strings.FieldsSeq(list) {
		if id, isBoundary := strings.CutPrefix(line, "-"); isBoundary {
			known = append(known, id)
		}
	}
	switch onBranch := l.isOnBranch(ctx); {
	case err == nil && list == "" && !onBranch:
		return tip, false
	case err == nil && list == "" && isAncestor(ctx, l.Git, l.Start, tip): // it has only caught up
		return tip, l.Expect != ""
	case len(known) == 0 || len(known) == 1 && known[0] == l.Start:
		return l.Start, true
	case onBranch || l.Start != l.BaseCommit: // it may have rewritten the commits that it began with
		known = append(known, l.Start)
	}
	newest, _ := l.run(ctx, append([]string{"merge-base", "--independent"}, known...)...)
	if known = strings.Fields(newest); len(known) == 1 {
		return known[0], true
	} else if len(known) == 2 {
		// With a conflict this gives a tree too, against which the diff shows how it was resolved.
		merged, _ := l.run(ctx, "merge-tree", "--write-tree", known[0], known[1])
		if merged, _, _ = strings.Cut(merged, "\n"); isID(merged) {
			return merged, true
		}
	}
	return l.Start, true
}

// fetched gives the commits that the run fetched, unless they hold what it pushed.
func (l *look) fetched(ctx context.Context, refs []ref) (ids []string) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(r ref) bool { return !r.isRemote() || strings.HasSuffix(r.name, "/HEAD") })
	pushed := slices.DeleteFunc(slices.Clone(refs), func(r ref) bool {
		return !strings.Contains(readPlain(filepath.Join(l.gitDir, "logs", r.name)), "\tupdate by push")
	})
	offered := map[string]string{}
	for _, r := range refs {
		remote, branch, _ := strings.Cut(strings.TrimPrefix(r.name, "refs/remotes/"), "/")
		if _, asked := offered[remote]; !asked {
			offered[remote] = l.branchesAt(ctx, remote)
		}
		// A run could hide its own commits behind a made-up ref, so the remote must agree.
		if strings.Contains(offered[remote], r.id+"\trefs/heads/"+branch+"\n") && !strings.HasPrefix(branch, branchPrefix) &&
			!slices.ContainsFunc(pushed, func(own ref) bool { return isAncestor(ctx, l.Git, own.id, r.id) }) {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// branchesAt asks one of the user's own remotes. Without an answer, the diff shows too much.
func (l *look) branchesAt(ctx context.Context, remote string) string {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	theirs := git.In(l.Repo, l.Store.Env)
	if url, _ := theirs.Run(ctx, "config", "--get", "remote."+remote+".url"); url == "" {
		return ""
	}
	list, _ := theirs.Run(ctx, "ls-remote", "--heads", "--", remote)
	return list + "\n"
}
