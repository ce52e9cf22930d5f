package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"errand/core/workcopy/git"
)

const reflogNote = "errand undo"

// writeObjects gives git the blobs that the plan needs, and makes its commit, if any. Nothing points at them yet.
func (p *plan) writeObjects(ctx context.Context, message string) (commit string, err error) {
	var needed []*entry
	var objects []string
	for _, changes := range [][]change{p.Tree, p.Index} {
		for i := range changes {
			if e := &changes[i].To; e.held() {
				needed, objects = append(needed, e), append(objects, cmp.Or(e.Object, "none"))
			}
		}
	}
	gone, err := p.git.missing(ctx, objects)
	if err != nil {
		return "", err
	}
	for _, e := range needed {
		if e.Object == "" || gone[e.Object] {
			data, err := p.vault.get(*e)
			if err != nil {
				return "", err
			}
			var object strings.Builder
			if _, err := p.git.Stream(ctx, bytes.NewReader(data), &object, "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
				return "", err
			}
			e.Object = strings.TrimSpace(object.String())
		}
	}
	if len(p.Tree) == 0 {
		return "", nil
	} else if p.forward {
		return p.Origin, nil
	}
	return p.commit(ctx, message)
}

// commit does not sign, since the run may have named the program that would.
func (p *plan) commit(ctx context.Context, message string) (string, error) {
	g, err := p.scratchIndex(ctx)
	if err != nil {
		return "", err
	} else if err := g.setEntries(ctx, p.Tree); err != nil {
		return "", err
	}
	tree, err := g.Run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if _, err := g.Run(ctx, "var", "GIT_COMMITTER_IDENT"); err != nil {
		g.Git = g.With("-c", "user.name=Errand", "-c", "user.email="+git.OwnEmail)
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if p.tip != "" {
		args = append(args, "-p", p.tip)
	}
	if len(p.Commits) > 0 {
		message += "\n\nThis reverts:\n" + strings.Join(p.Commits, "\n")
	}
	return g.Feed(ctx, strings.ToValidUTF8(message, "\uFFFD")+"\n", args...)
}

func (g userGit) setEntries(ctx context.Context, changes []change) error {
	var removals, entries strings.Builder
	anything, err := g.treeOf(ctx, "") // a removal needs a name of the right length
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.To.Kind != absent && c.To.Kind != closed {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", c.To.gitMode(), c.To.Object, c.Path)
			continue
		}
		fmt.Fprintf(&removals, "0 %s\t%s\x00", anything, c.Path)
		for side := range strings.Lines(c.To.Object) {
			fmt.Fprintf(&entries, "%s\t%s\x00", strings.TrimSpace(side), c.Path)
		}
	}
	_, err = g.Stream(ctx, strings.NewReader(removals.String()+entries.String()), io.Discard, "update-index", "-z", "--index-info")
	return err
}

// writeHistory changes the index and refs. A branch only ever moves on to a commit that has its last one.
func (p *plan) writeHistory(ctx context.Context, commit string) error {
	if err := p.writeIndex(ctx); err != nil {
		return err
	}
	var updates [][]string
	for _, r := range p.Lost {
		if r.Name == stashRef {
			updates = append(updates, []string{"update-ref", "--create-reflog", "-m", cmp.Or(r.Subject, reflogNote), r.Name, r.Object})
		} else {
			updates = append(updates, []string{"update-ref", "--no-deref", "-m", reflogNote, r.Name, r.Object, ""})
		}
	}
	if commit != "" {
		updates = append(updates, []string{"update-ref", "--no-deref", "-m", reflogNote, p.Branch, commit, p.tip})
	}
	if p.To.Ref != p.From.Ref && p.To.Ref == detached {
		updates = append(updates, []string{"update-ref", "--no-deref", "-m", reflogNote, "HEAD", p.To.Commit})
	} else if p.To.Ref != p.From.Ref {
		updates = append(updates, []string{"symbolic-ref", "-m", reflogNote, "HEAD", p.To.Ref})
	}
	for _, update := range updates {
		if _, err := p.git.Run(ctx, update...); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) writeIndex(ctx context.Context) error {
	if len(p.Index) == 0 {
		return nil
	} else if err := p.git.setEntries(ctx, p.Index); err != nil {
		return err
	}
	// A new entry has lost its flags.
	for flag, tags := range map[string]string{"--assume-unchanged": "hs", "--skip-worktree": "Ss"} {
		var names strings.Builder
		for _, c := range p.Index {
			if c.To.Kind != absent && strings.IndexByte(tags, p.flags[c.Path]) >= 0 {
				names.WriteString(c.Path + "\x00")
			}
		}
		if names.Len() > 0 {
			if _, err := p.git.Feed(ctx, names.String(), "update-index", flag, "-z", "--stdin"); err != nil {
				return err
			}
		}
	}
	return nil
}
