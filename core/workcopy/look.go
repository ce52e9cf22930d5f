package workcopy

import (
	"context"
	"crypto/rand"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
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

	head     string
	tree     string
	links    map[string]string // the submodules' commits, by folder
	unmerged []string          // those of Merging's conflicts that the run has not marked as resolved
	passed   []string          // what preparation brought and git no longer ignores
	lost     []message.Phrase  // work that the tree does not hold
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

// revList lists what the user did not have at the start. Other runs' work is not yet the user's.
func (l *look) revList(ctx context.Context, input string, args ...string) (string, error) {
	return l.Feed(ctx, input, slices.Concat([]string{"rev-list", "--ignore-missing", "--stdin"}, args,
		[]string{"--not", "--exclude=refs/heads/" + git.BranchPrefix + "*", "--exclude=refs/remotes/*/" + git.BranchPrefix + "*", "--all"})...)
}

func (l *look) leave(code message.Code, args ...any) {
	l.lost = append(l.lost, message.New(code, args...))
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
	if _, err := l.Run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", l.head+"^{commit}", "--not", otherwise); err != nil || !isID(l.head) {
		l.head = otherwise
		return false
	}
	return true
}

func (l *look) update(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	warnings, err := l.Stream(ctx, strings.NewReader(strings.Join(names, "\x00")+"\x00"), nil, slices.Concat([]string{"update-index", "-z"}, flags, []string{"--stdin"})...)
	// Git carries on after either, without the file or with it unfiltered.
	if err == nil && (strings.Contains(warnings, "Ignoring path") || failedFilter().MatchString(warnings)) {
		return &git.Error{Stderr: warnings}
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
		l.tree, err = l.Run(ctx, "write-tree", "--missing-ok")
	}
	return err
}
