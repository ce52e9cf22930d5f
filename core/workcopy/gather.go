package workcopy

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

// entry is a line of an index.
type entry struct {
	skipped, unmerged bool
	mode, id          string
}

func readIndex(ctx context.Context, g git.Git) (map[string]entry, error) {
	list, err := g.List(ctx, "ls-files", "-z", "-t", "--stage")
	entries := make(map[string]entry, len(list))
	for _, line := range list {
		facts, name, _ := strings.Cut(line, "\t")
		if f := strings.Split(facts, " "); len(f) == 4 {
			entries[name] = entry{skipped: f[0] == "S", unmerged: f[3] != "0", mode: f[1], id: f[2]}
		}
	}
	return entries, err
}

// gathering is a look that is making its tree.
type gathering struct {
	*look
	tracked map[string]entry // in the run's last commit
	staged  map[string]entry // in the run's index; empty if it has broken that
}

// gather stores the folder's files as a tree. It hands git single files only: `git add` would
// look into nested repositories, and obey their configuration.
func (l *look) gather(ctx context.Context) (err error) {
	g := gathering{look: l}
	staged := meanwhile(func() map[string]entry {
		entries, _ := readIndex(ctx, l.asData(l.gitDir))
		return entries
	})
	if _, err = l.Run(ctx, "read-tree", "--reset", "-i", l.head); err == nil {
		g.tracked, err = readIndex(ctx, l.Git)
	}
	if g.staged = staged(); err != nil {
		return err
	}
	maps.DeleteFunc(g.staged, func(name string, _ entry) bool { return !filepath.IsLocal(name) })
	for _, step := range []func(context.Context) error{g.findLinks, g.takeTracked, g.takeNew} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if l.tree, err = l.Run(ctx, "write-tree", "--missing-ok"); err != nil {
		return err
	}
	return g.takeStaged(ctx)
}

// findLinks notes the submodules, and takes out those that are gone.
func (g gathering) findLinks(ctx context.Context) error {
	g.links = map[string]string{}
	var gone []string
	for _, index := range []map[string]entry{g.tracked, g.staged} {
		for name, e := range index {
			if e.mode != git.Gitlink {
				continue
			}
			if info, err := g.lstat(name); err == nil && info.IsDir() || g.staged[name].skipped || g.tracked[name].skipped {
				g.links[name] = e.id
			} else {
				gone = append(gone, name)
			}
		}
	}
	return g.update(ctx, gone, "--force-remove")
}

// takeTracked takes the changes to the files of the last commit.
func (g gathering) takeTracked(ctx context.Context) error {
	var present, removed, changed []string
	for name, e := range g.tracked {
		if e.skipped && e.mode != git.Gitlink && g.has(name) {
			present = append(present, name)
		}
	}
	if err := g.update(ctx, present, "--no-skip-worktree"); err != nil {
		return err
	}
	touched, err := g.List(ctx, "diff-files", "-z", "--name-only", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	layers := setOf(g.Layers)
	for _, name := range touched {
		switch {
		case g.isFile(name):
			changed = append(changed, name)
		case g.tracked[name].mode == git.Gitlink:
		case !g.has(name) && (g.staged[name].skipped || covers(layers, g.name(name))): // out of sight, and not deleted
		default:
			removed = append(removed, name)
		}
	}
	if err := g.update(ctx, g.withoutUnchanged(ctx, changed), "--add", "--remove", "--replace"); err != nil {
		return err
	}
	for name, e := range g.tracked {
		// After `git rm --cached` a file comes back as a new one, unless it is now ignored.
		if _, stays := g.staged[name]; !stays && len(g.staged) > 0 && e.mode != git.Gitlink {
			removed = append(removed, name)
		}
	}
	return g.update(ctx, removed, "--force-remove")
}

// withoutUnchanged drops the files that have the very bytes that are committed. Git takes one
// for changed if it was committed against today's attributes: with CRLF, or outside LFS.
func (g gathering) withoutUnchanged(ctx context.Context, names []string) []string {
	var doubtful []string
	for _, name := range names {
		was := g.tracked[name]
		if info, err := g.lstat(name); err == nil && info.Mode().IsRegular() && was.mode == fileMode(info) && was.id == g.staged[name].id && !strings.ContainsAny(name, "\r\n\"") {
			doubtful = append(doubtful, name)
		}
	}
	if len(doubtful) == 0 {
		return names
	}
	ids, _ := g.Feed(ctx, strings.Join(doubtful, "\n")+"\n", "hash-object", "--no-filters", "--stdin-paths") // those that it did not reach count as changed
	same := map[string]bool{}
	for i, id := range strings.Fields(ids) {
		same[doubtful[i]] = id == g.tracked[doubtful[i]].id
	}
	return slices.DeleteFunc(names, func(name string) bool { return same[name] })
}

func fileMode(info os.FileInfo) string {
	if info.Mode()&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

// takeNew takes the files that the run made, and the ignored ones that it added by force.
func (g gathering) takeNew(ctx context.Context) error {
	names, err := g.untracked(ctx)
	if err != nil {
		return err
	}
	for name, e := range g.staged {
		if _, isTracked := g.tracked[name]; !isTracked && e.mode != git.Gitlink && g.isFile(name) {
			names = append(names, name)
		}
	}
	brought := setOf(g.Brought)
	var made []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch bare := strings.TrimSuffix(name, "/"); {
		case g.links[bare] != "":
		case g.wasBrought(brought, bare):
			g.passed = append(g.passed, bare)
		case bare != name:
			g.leave("copy.left-repository", g.name(bare))
		default:
			made = append(made, name)
		}
	}
	return g.update(ctx, made, "--add", "--remove", "--replace")
}

// takeStaged sees to the work that is only in the run's index. It takes what no file speaks
// against, and names the rest.
func (g gathering) takeStaged(ctx context.Context) error {
	var differ, unmerged, behind []string
	for name, e := range g.staged {
		if was := g.tracked[name]; e.unmerged && g.dir == "" && g.Merging != nil && slices.Contains(g.Merging.Conflicts, name) {
			g.unmerged = append(g.unmerged, name)
		} else if e.unmerged {
			unmerged = append(unmerged, g.name(name))
		} else if e.mode != was.mode || e.id != was.id {
			differ = append(differ, name)
		}
	}
	if slices.Sort(unmerged); len(unmerged) > 0 {
		g.leave("copy.left-conflict", message.Some(unmerged))
	}
	if len(differ) == 0 {
		return nil
	}
	inFolder, err := g.Changes(ctx, g.head, g.tree)
	if err != nil {
		return err
	}
	taken, moved := map[string]string{}, map[string]bool{}
	for _, c := range inFolder {
		moved[c.After] = true
	}
	for _, name := range differ {
		e, was := g.staged[name], g.tracked[name]
		switch _, changed := inFolder[name]; {
		case changed, was.id == "" && (g.has(name) || e.mode == git.Gitlink || moved[e.mode+" "+e.id] || slices.Contains(emptyBlobs, e.id)):
		case e.id == was.id, e.skipped, e.mode == git.Gitlink && was.mode == git.Gitlink:
			taken[name] = e.mode + " " + e.id
		default:
			behind = append(behind, g.name(name))
		}
	}
	if slices.Sort(behind); len(behind) > 0 {
		g.leave("copy.left-staged", message.Some(behind))
	}
	return g.set(ctx, taken)
}

// emptyBlobs name the empty file, which `git add -N` stages, under SHA-1 and SHA-256.
var emptyBlobs = []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// isFile is true for what git can store: a file or a link, reached through folders.
func (l *look) isFile(name string) bool {
	info, err := l.lstat(name)
	return err == nil && (info.Mode().IsRegular() || info.Mode().Type() == os.ModeSymlink) && reachable(l.folder, name)
}

func (l *look) untracked(ctx context.Context) ([]string, error) {
	var out strings.Builder
	warnings, err := l.Stream(ctx, nil, &out, "ls-files", "-z", "--others", "--exclude-standard")
	if strings.Contains(warnings, "could not open directory") {
		l.leave("copy.left-unreadable", warnings)
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == 0 }), err
}

// wasBrought tells a file of preparation's from one that the run made beside it.
func (l *look) wasBrought(brought map[string]bool, file string) bool {
	name := l.name(file)
	if !covers(brought, name) {
		return false
	}
	info, err := l.lstat(file)
	return err != nil || changedAt(info) < l.Mark || exists(filepath.Join(l.Repo, name))
}
