package checkpoint

import (
	"cmp"
	"context"
	"path"
	"slices"
)

func (p *plan) planHistory(ctx context.Context, want step, is history, first bool) (err error) {
	p.From, p.To, p.Branch, p.Origin, p.Commits = is.Head, is.Head, want.Branch, want.Origin, want.Commits
	if p.Lost, err = p.git.stillThere(ctx, is.lacks(want.Lost)); err != nil {
		return err
	} else if want.Tree, err = p.planHead(ctx, want, is); err != nil {
		return err
	}
	if p.tip = cmp.Or(is.commitOf(p.Branch), want.To.Commit); p.Branch == is.Head.Ref {
		p.tip = is.Head.Commit
	}
	if len(want.Tree) > 0 {
		tree, err := p.scratchIndex(ctx)
		if err != nil {
			return err
		} else if p.Tree, _, err = p.planIndex(ctx, tree, want.Tree); err != nil {
			return err
		}
		if p.tip == want.To.Commit && p.Origin != "" {
			p.forward, _ = p.git.contains(ctx, p.Origin, p.tip) // no, if git has pruned it
		}
	}
	if first {
		since, err := p.stagedSince(ctx, want, is.Staged)
		if err != nil {
			return err
		}
		want.Index = slices.Concat(want.Index, since)
	}
	p.Index, p.flags, err = p.planIndex(ctx, p.git, want.Index)
	return err
}

// planHead decides which branch is checked out afterwards and which gets a commit, and gives that commit's changes.
func (p *plan) planHead(ctx context.Context, want step, is history) ([]change, error) {
	switched := want.From.Ref != want.To.Ref
	if !switched && (len(want.Tree) == 0 || is.Head.Ref == want.Branch) {
		return want.Tree, nil
	}
	unmoved := is.Head == want.From && cmp.Or(is.commitOf(want.To.Ref), want.To.Commit) == want.To.Commit
	if switched && (unmoved || p.resumed && is.Head.Ref == want.From.Ref) {
		p.To = want.To
		elsewhere, err := p.git.Run(ctx, "for-each-ref", "--count=1", "--format=%(worktreepath)", want.To.Ref)
		if elsewhere != "" {
			err = refusal("undo.checked-out-elsewhere", want.To.name(), elsewhere)
		}
		return want.Tree, err
	}
	builtOn, _ := p.git.contains(ctx, is.Head.Commit, want.From.Commit) // no, if git has pruned it
	switch {
	case builtOn && !switched:
		p.Branch = is.Head.Ref
		return want.Tree, nil
	case builtOn && want.Forked: // the user has gone on from the run's branch, or merged it
		p.Branch = is.Head.Ref
		tree, err := p.git.between(ctx, want.From.Commit, want.Origin)
		if err == nil {
			p.Commits, err = p.git.commits(ctx, want.Origin, want.From.Commit)
		}
		return tree, cmp.Or(err, p.git.holdObjects(ctx, p.vault, ends(tree)))
	case is.Head.Ref == want.To.Ref:
		return want.Tree, nil
	}
	return nil, refusal("undo.moved-on", is.Head.name(), want.To.name())
}

// stagedSince unstages the run's version of a file, which the user has added since: the next commit would bring it back.
func (p *plan) stagedSince(ctx context.Context, want step, staged []change) (back []change, err error) {
	if len(staged) == 0 {
		return nil, nil
	}
	now, pruned := p.git.staged(ctx, want.Origin)
	if pruned != nil {
		return nil, context.Cause(ctx) // git no longer knows what to put in its place
	}
	back = slices.DeleteFunc(across(now, want.Staged), func(c change) bool {
		_, uncommitted := find(staged, c.Path)
		_, undone := find(p.Files, c.Path)
		_, covered := find(want.Index, c.Path)
		return !uncommitted || !undone || covered
	})
	err = p.git.holdObjects(ctx, p.vault, ends(back))
	return slices.DeleteFunc(back, func(c change) bool {
		run, _ := find(want.Files, c.Path)
		return c.From.Kind != run.From.Kind || c.From.Sum != run.From.Sum
	}), err
}

// scratchIndex gives a git whose index is a new one that holds the branch's latest commit.
func (p *plan) scratchIndex(ctx context.Context) (userGit, error) {
	g := userGit{p.git.WithEnv("GIT_INDEX_FILE="+p.scratch.path("index")).
		With("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "submodule.recurse=false")}
	_, err := g.Run(ctx, "read-tree", cmp.Or(p.tip, "--empty"))
	return g, err
}

// planIndex carries changes over to an index.
func (p *plan) planIndex(ctx context.Context, g userGit, want []change) (planned []change, flags map[string]byte, err error) {
	if len(want) == 0 {
		return nil, nil, nil
	}
	index, flags, err := g.index(ctx)
	if err != nil {
		return nil, nil, err
	}
	now := make([]entry, len(want))
	var unread []*entry
	for i, c := range want {
		if now[i] = index[c.Path]; now[i].Object != "" && now[i].Object == c.From.Object {
			now[i].Sum, now[i].At, now[i].Size = c.From.Sum, c.From.At, c.From.Size
		}
		unread = append(unread, &now[i])
	}
	if err := g.holdObjects(ctx, p.vault, unread); err != nil {
		return nil, nil, err
	}
	for i, c := range want {
		result, ok, err := p.carry(ctx, p.asCommitted(c, now[i]), now[i])
		switch {
		case err != nil:
			return nil, nil, err
		case !ok:
			p.overlaps = append(p.overlaps, label(c.Path, entry{}))
		case !result.same(now[i]):
			planned, index[c.Path] = append(planned, change{c.Path, now[i], result}), result
		}
	}
	// Git would resolve a clash between a file and a folder by dropping one.
	for name, e := range index {
		for dir := path.Dir(name); dir != "." && e.Kind != absent; dir = path.Dir(dir) {
			if index[dir].Kind != absent {
				p.overlaps = append(p.overlaps, label(name, entry{}))
			}
		}
	}
	return planned, flags, nil
}
