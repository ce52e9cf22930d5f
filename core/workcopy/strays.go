package workcopy

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/workcopy/git"
)

// Git can hold work in many places that a branch does not reach. This file finds them.

// ref is a name that the run's repository has for a commit.
type ref struct{ id, name string }

// newRefs lists the refs that the run made or moved, and the commits that it left by checking
// something else out.
func (l *look) newRefs(ctx context.Context, p *part) (refs []ref) {
	list, _ := l.asData(l.gitDir).Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)") // the run may have broken them
	known := setOf(strings.Split(readPlain(filepath.Join(l.keeperDir(p), "packed-refs")), "\n"))
	for line := range strings.SplitSeq(list, "\n") {
		if id, name, _ := strings.Cut(line, " "); name != "" && !known[line] && !hasPrefix(name, "refs/bisect/", "refs/original/", "refs/rewritten/", "refs/prefetch/") {
			refs = append(refs, ref{id, name})
		}
	}
	for line := range strings.Lines(readPlain(filepath.Join(l.gitDir, "logs", "HEAD"))) {
		if id, _, _ := strings.Cut(line, " "); isID(id) && strings.Contains(line, "\tcheckout: moving from "+id+" ") {
			refs = append(refs, ref{id, ""})
		}
	}
	return refs
}

func isID(text string) bool { return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "" }

func (r ref) isRemote() bool { return strings.HasPrefix(r.name, "refs/remotes/") }

func (r ref) phrase() message.Phrase {
	if name, is := strings.CutPrefix(r.name, "refs/heads/"); is {
		return message.New("copy.left-branch", name)
	}
	switch name, isTag := strings.CutPrefix(r.name, "refs/tags/"); {
	case isTag:
		return message.New("copy.left-tag", name)
	case r.name == "refs/stash":
		return message.New("copy.left-stash")
	case r.name == "":
		return message.New("copy.left-commit", git.Short(r.id))
	}
	return message.Plain(r.name)
}

func onRemotes(refs []ref) (ids []string) {
	for _, r := range refs {
		if r.isRemote() {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// isNew is true if a commit has changes that neither the user, nor tip, nor the known commits have.
func (l *look) isNew(ctx context.Context, id, tip string, known []string) bool {
	if _, err := l.Run(ctx, "cat-file", "-e", id); err != nil {
		return false // the run itself destroyed it
	}
	found, err := l.revList(ctx, notIn(known), "--cherry-pick", "--right-only", tip+"..."+id)
	if err == nil && found == "" {
		return false
	}
	_, err = l.Run(ctx, "diff-tree", "--quiet", "-r", tip, id) // it may have been squashed
	return err != nil
}

// findStrays names the commits that tip leaves behind.
func (l *look) findStrays(ctx context.Context, refs []ref, fetched []string, tip string) {
	for _, r := range refs {
		isTag := strings.HasPrefix(r.name, "refs/tags/")
		known := fetched
		if isTag { // a fetch brings tags along
			known = onRemotes(refs)
		}
		switch {
		case r.isRemote():
		case r.id != l.head && l.isNew(ctx, r.id, tip, known):
			l.lost = append(l.lost, r.phrase())
		case isTag && l.IsAncestor(ctx, r.id, tip) && len(l.Notes) < maxListed:
			l.note("copy.tag-stays", r.phrase(), git.Short(l.Commit(ctx, r.id)))
		}
	}
	others, _ := os.ReadDir(filepath.Join(l.gitDir, "worktrees")) // mostly there are none
	for _, other := range others {
		gitDir := filepath.Join(l.gitDir, "worktrees", other.Name())
		folder := filepath.Dir(strings.TrimSpace(readPlain(filepath.Join(gitDir, "gitdir"))))
		if l.Mounted && host.Inside(folder, l.Repo) {
			folder = l.Path + strings.TrimPrefix(folder, l.Repo)
		}
		if !filepath.IsAbs(folder) || !exists(folder) {
			continue
		}
		side := &look{site: l.site, folder: folder, gitDir: gitDir, index: l.index + "-side"}
		side.Git = l.With("-C", folder, "--work-tree", folder).WithEnv("GIT_INDEX_FILE=" + side.index)
		if !side.findHead(ctx, tip) || side.gather(ctx) != nil || side.isDirty(ctx) || l.isNew(ctx, side.head, tip, onRemotes(refs)) {
			l.leave("copy.left-worktree", folder)
		}
		side.close()
	}
}

func (l *look) isDirty(ctx context.Context) bool {
	committed, _ := l.Run(ctx, "rev-parse", l.head+"^{tree}")
	return committed != l.tree || len(l.lost) > 0
}
