package workcopy

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/workcopy/git"
)

// look is one look at the files of a repository in the copy, through an index of its own.
type look struct {
	*site
	git.Git
	dir    string // from the copy's top
	folder string
	gitDir string // the run's
	index  string

	head   string
	tree   string
	links  map[string]string // the submodules' commits, by folder
	passed []string          // what preparation brought and git no longer ignores
	lost   []string          // work that the tree does not hold, in words
}

// newLook starts from the keeper's index, which knows what has not been touched. Unlike the
// run's, it has no marks that hide a change.
func (s *site) newLook(ctx context.Context, p *part) (*look, error) {
	l := &look{site: s, dir: p.Dir, folder: s.inTree(p.Dir), gitDir: s.inTree(p.GitDir), index: filepath.Join(s.keeperDir(p), "index-"+rand.Text())}
	l.Git = s.keeper(p).With("-c", "core.sparseCheckout=false", "-c", "core.safecrlf=false", "--no-replace-objects").WithEnv("GIT_INDEX_FILE=" + l.index)
	w := &writer{}
	w.copy(ctx, filepath.Join(s.keeperDir(p), "index"), l.index)
	return l, w.err
}

func (l *look) close() { _ = os.Remove(l.index) }

func (l *look) run(ctx context.Context, args ...string) (string, error) {
	return l.Git.Run(ctx, args...)
}

// revList lists what the user did not have at the start. Other runs' work is not yet the user's.
func (l *look) revList(ctx context.Context, input string, args ...string) (string, error) {
	return l.Feed(ctx, input, slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, args,
		[]string{"--not", "--exclude=refs/heads/" + branchPrefix + "*", "--exclude=refs/remotes/*/" + branchPrefix + "*", "--all"})...)
}

func (l *look) name(file string) string { return path.Join(l.dir, file) }

func (l *look) lstat(file string) (os.FileInfo, error) {
	return os.Lstat(filepath.Join(l.folder, filepath.FromSlash(file)))
}

func (l *look) has(file string) bool {
	_, err := l.lstat(file)
	return err == nil
}

// findHead gives false if the run has left its commits unreadable.
func (l *look) findHead(ctx context.Context, otherwise string) bool {
	l.head, _ = l.asData(l.gitDir).Run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if l.head == otherwise {
		return true
	}
	if _, err := l.run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", l.head+"^{commit}", "--not", otherwise); err != nil || !isID(l.head) {
		l.head = otherwise
		return false
	}
	return true
}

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

// gather stores the folder's files as a tree. It hands git single files only: `git add` would
// look into nested repositories, and obey their configuration.
func (l *look) gather(ctx context.Context) error {
	if _, err := l.run(ctx, "read-tree", "--reset", "-i", l.head); err != nil {
		return err
	}
	tracked, err := readIndex(ctx, l.Git)
	if err != nil {
		return err
	}
	staged, _ := readIndex(ctx, l.asData(l.gitDir)) // the run may have broken it
	var present, added, removed, unmerged []string
	l.links = map[string]string{}
	for name, e := range tracked {
		if e.mode == gitlink {
			l.links[name] = e.id
		} else if e.skipped && l.has(name) {
			present = append(present, name)
		}
	}
	for name, e := range staged {
		_, isTracked := tracked[name]
		switch {
		case e.unmerged:
			unmerged = append(unmerged, l.name(name))
		case isTracked || !filepath.IsLocal(name):
		case e.mode == gitlink:
			l.links[name] = e.id
		case l.isFile(name): // perhaps an ignored one, added by force
			added = append(added, name)
		}
	}
	if slices.Sort(unmerged); len(unmerged) > 0 {
		l.lost = append(l.lost, "an unresolved conflict in "+some(unmerged))
	}
	if err := l.update(ctx, present, "--no-skip-worktree"); err != nil {
		return err
	}
	touched, err := l.List(ctx, "diff-files", "-z", "--name-only", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	layers := setOf(l.Layers)
	var changed []string
	for _, name := range touched {
		switch {
		case l.isFile(name):
			changed = append(changed, name)
		case tracked[name].mode == gitlink:
		case !l.has(name) && (staged[name].skipped || covers(layers, l.name(name))): // out of sight, and not deleted
		default:
			removed = append(removed, name)
		}
	}
	for name := range l.links {
		if info, err := l.lstat(name); (err != nil || !info.IsDir()) && !staged[name].skipped && !tracked[name].skipped {
			removed = append(removed, name)
			delete(l.links, name)
		}
	}
	if err := l.update(ctx, removed, "--force-remove"); err != nil {
		return err
	}
	untracked, err := l.untracked(ctx)
	if err != nil {
		return err
	}
	brought := setOf(l.Brought)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(untracked, added...)))) {
		switch bare := strings.TrimSuffix(name, "/"); {
		case l.links[bare] != "":
		case l.wasBrought(brought, bare):
			l.passed = append(l.passed, bare)
		case bare != name:
			l.lost = append(l.lost, "the nested repository "+l.name(bare))
		default:
			changed = append(changed, name)
		}
	}
	if err := l.update(ctx, changed, "--add", "--remove", "--replace"); err != nil {
		return err
	}
	l.tree, err = l.run(ctx, "write-tree", "--missing-ok")
	return err
}

// isFile is true for what git can store: a file or a link, reached through folders.
func (l *look) isFile(name string) bool {
	info, err := l.lstat(name)
	return err == nil && (info.Mode().IsRegular() || info.Mode().Type() == os.ModeSymlink) && reachable(l.folder, name)
}

func (l *look) untracked(ctx context.Context) ([]string, error) {
	var out strings.Builder
	warnings, err := l.Stream(ctx, nil, &out, "ls-files", "-z", "--others", "--exclude-standard")
	if strings.Contains(warnings, "could not open directory") {
		l.lost = append(l.lost, fmt.Sprintf("a folder that cannot be read (%s)", warnings))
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

func (l *look) update(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	warnings, err := l.Stream(ctx, strings.NewReader(strings.Join(names, "\x00")+"\x00"), nil, slices.Concat([]string{"update-index", "-z"}, flags, []string{"--stdin"})...)
	// Git carries on after either, without the file or with it unfiltered.
	if err == nil && (strings.Contains(warnings, "Ignoring path") || failedFilter.MatchString(warnings)) {
		return &git.Error{Says: warnings}
	}
	return err
}

// set puts "MODE ID" entries in the tree by their names. An ID of zeros takes one out.
func (l *look) set(ctx context.Context, entries map[string]string) (err error) {
	if len(entries) == 0 {
		return nil
	}
	var lines strings.Builder
	for name, e := range entries {
		lines.WriteString(e + "\t" + name + "\x00")
	}
	if _, err = l.Feed(ctx, lines.String(), "update-index", "-z", "--index-info"); err == nil {
		l.tree, err = l.run(ctx, "write-tree", "--missing-ok")
	}
	return err
}

// change is a file's "MODE ID" on each side.
type change struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func (l *look) changes(ctx context.Context, from, to string) (map[string]change, error) {
	list, err := l.List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
	changes := map[string]change{}
	for pair := range slices.Chunk(list, 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(f) == 5 && len(pair) == 2 {
			changes[pair[1]] = change{f[0] + " " + f[2], f[1] + " " + f[3]}
		}
	}
	return changes, err
}
