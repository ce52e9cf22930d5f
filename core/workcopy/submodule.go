package workcopy

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/sandbox"
	"errand/core/workcopy/git"
)

// addSubmodules clones those that the user has checked out, and theirs in turn.
func (s *site) addSubmodules(ctx context.Context, parent *part, o *Options) error {
	if !exists(s.inTree(path.Join(parent.Dir, ".gitmodules"))) {
		return nil
	}
	for dir, name := range submodules(ctx, s.trusted(parent), parent.Start) {
		p := part{Dir: path.Join(parent.Dir, dir), GitDir: path.Join(parent.GitDir, "modules", name)}
		entry, _ := s.trusted(parent).Run(ctx, "ls-tree", parent.Start, "--", dir)
		theirs := filepath.Join(s.Repo, p.Dir)
		if !git.IsTop(theirs) || !strings.HasPrefix(entry, git.Gitlink) || exists(s.inTree(p.GitDir)) {
			continue // the user's checkout lacks it too
		}
		src, err := readSource(ctx, theirs, s.Env)
		if err != nil {
			return err
		}
		if p.Start = strings.Fields(entry)[2]; src.Commit(ctx, p.Start) == "" {
			o.progress("copy.fetching-submodule", p.Dir)
			if src.fetch(ctx, "origin", p.Start) != nil {
				s.LeftOut = append(s.LeftOut, p.Dir+"/")
				s.note("copy.submodule-left-out", p.Dir, git.Short(p.Start))
				continue
			}
		}
		made, err := s.makePart(ctx, src, p, p.Start)
		if err == nil {
			err = s.checkOut(ctx, made)
		}
		if err == nil {
			err = s.addSubmodules(ctx, made, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// submodules gives the names of a tree's submodules by their folders.
func submodules(ctx context.Context, g git.Git, tree string) map[string]string {
	names := map[string]string{}
	list, _ := g.List(ctx, "config", "-z", "--no-includes", "--blob", tree+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`) // fails if there are none
	for _, entry := range list {
		key, dir, _ := strings.Cut(entry, "\n")
		if name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path"); filepath.IsLocal(name) && filepath.IsLocal(dir) {
			names[path.Clean(dir)] = name
		}
	}
	return names
}

// followSubmodules records the commit that each has been moved to, and names those with work
// inside: a branch of the outer repository cannot hold that. It gives what they hold of ignored files.
func (l *look) followSubmodules(ctx context.Context, start string) (ignored []string, err error) {
	if len(l.links) == 0 {
		return nil, nil
	}
	declared, moved := submodules(ctx, l.Git, l.tree), map[string]string{}
	for _, dir := range slices.Sorted(maps.Keys(l.links)) {
		recorded, name := l.links[dir], l.name(dir)
		if !reachable(l.folder, dir) {
			continue
		}
		if !l.has(path.Join(dir, ".git")) && l.partAt(name) == nil {
			if files, _ := os.ReadDir(l.inTree(name)); len(files) > 0 {
				l.leave("copy.left-in-absent-submodule", name)
			}
			continue
		}
		p := l.partAt(name)
		if p == nil {
			was, _ := l.Run(ctx, "ls-tree", start, "--", dir)
			if p = l.adoptPart(ctx, name); p == nil || declared[dir] == "" && !strings.HasPrefix(was, git.Gitlink) {
				l.leave("copy.left-repository", name)
				continue
			}
		}
		sub, err := l.newLook(ctx, p)
		if err != nil {
			return nil, err
		}
		defer sub.close()
		sub.findHead(ctx, p.Start)
		if files, _ := os.ReadDir(sub.folder); len(files) == 0 { // the run has put it away
			continue
		}
		if err := sub.gather(ctx); err != nil {
			return nil, message.Error("copy.in-submodule", name, err)
		}
		inner, err := sub.followSubmodules(ctx, p.Start)
		if err != nil {
			return nil, err
		}
		ignored = slices.Concat(ignored, inner, sub.ignored(ctx))
		refs := append(sub.newRefs(ctx, p), ref{sub.head, "HEAD"}, ref{recorded, "HEAD"})
		if sub.isDirty(ctx) || slices.ContainsFunc(refs, func(r ref) bool {
			return !r.isRemote() && r.id != p.Start && sub.isNew(ctx, r.id, p.Start, onRemotes(refs))
		}) {
			l.leave("copy.left-in-submodule", name)
		} else if sub.head != p.Start || l.partAt(name) == nil {
			moved[dir] = git.Gitlink + " " + sub.head
		}
	}
	return ignored, l.set(ctx, moved)
}

func (s *site) partAt(dir string) *part {
	if i := slices.IndexFunc(s.Parts, func(p part) bool { return p.Dir == dir }); i >= 0 {
		return &s.Parts[i]
	}
	return nil
}

// adoptPart gives a keeper to a repository that the run checked out by itself. All that counts
// as known there is what its remotes have.
func (s *site) adoptPart(ctx context.Context, dir string) *part {
	p := &part{Number: len(s.Parts) + s.adopted, Dir: dir, GitDir: path.Join(dir, ".git"), Filters: s.Parts[0].Filters}
	s.adopted++
	if link, isLink := strings.CutPrefix(readPlain(s.inTree(p.GitDir)), "gitdir: "); isLink {
		p.GitDir = path.Join(dir, strings.TrimSpace(link))
	}
	if !filepath.IsLocal(p.GitDir) {
		return nil
	}
	remotes, _ := s.asData(s.inTree(p.GitDir)).Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes")
	if p.Start, _, _ = strings.Cut(remotes, " "); !isID(p.Start) {
		return nil
	}
	w := &writer{err: sandbox.RemoveTree(s.keeperDir(p))}
	w.gitFolder(s.keeperDir(p), p.Start, remotes+"\n")
	w.file(filepath.Join(s.keeperDir(p), "objects/info/alternates"), filepath.Join(s.inTree(p.GitDir), "objects")+"\n")
	w.file(filepath.Join(s.keeperDir(p), "shallow"), readPlain(s.inTree(path.Join(p.GitDir, "shallow"))))
	if w.err != nil {
		return nil
	}
	return p
}
