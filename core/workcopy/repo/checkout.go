package repo

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

// Checkout is a worktree that has a branch checked out.
type Checkout struct {
	git.Git
	gitDir string
}

// unfinished names what git leaves in a worktree's folder until the user goes on.
var unfinished = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_START", "bisect"},
}

// Checkouts finds where a branch is checked out. It fails while the user is in the middle of
// something that counts on the branch staying where it is.
func (r *Repo) Checkouts(ctx context.Context, branch string) (checkouts []Checkout, err error) {
	list, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	ref := "refs/heads/" + branch
	for record := range strings.SplitSeq(strings.TrimRight(list, "\x00"), "\x00\x00") {
		facts := strings.Split(record, "\x00")
		c := Checkout{Git: r.Git}
		c.Dir = filepath.Clean(strings.TrimPrefix(facts[0], "worktree "))
		if c.Dir == r.Common { // git names its own folder where that is kept apart, as a submodule's is
			c.Dir = r.Dir
		}
		onBranch := slices.Contains(facts, "branch "+ref)
		if !onBranch && !slices.Contains(facts, "detached") {
			continue
		}
		if root, inGit := git.Root(c.Dir); !inGit || root != c.Dir {
			if onBranch && slices.ContainsFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, "locked") }) {
				return nil, message.Error("repo.out-of-reach", branch, c.Dir)
			}
			continue
		}
		if c.gitDir, err = c.Run(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
			return nil, err
		}
		if verb := c.inTheMiddleOf(); verb != "" && (onBranch || c.willReturnTo(branch)) {
			return nil, message.Error("repo.unfinished", verb, c.Dir)
		}
		if onBranch {
			checkouts = append(checkouts, c)
		}
	}
	return checkouts, nil
}

func (c Checkout) inTheMiddleOf() string {
	for _, mark := range unfinished {
		if _, err := os.Lstat(filepath.Join(c.gitDir, mark[0])); err == nil {
			return mark[1]
		}
	}
	return ""
}

func (c Checkout) willReturnTo(branch string) bool {
	return slices.ContainsFunc([]string{"rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs", "BISECT_START"}, func(file string) bool {
		text, _ := os.ReadFile(filepath.Join(c.gitDir, file))
		names := strings.Fields(string(text))
		return slices.Contains(names, "refs/heads/"+branch) || slices.Contains(names, branch)
	})
}

func (c Checkout) file(name string) string { return filepath.Join(c.Dir, filepath.FromSlash(name)) }

// has is true if anything is at a file's place, or if what should be a folder above it is none.
func (c Checkout) has(name string) bool {
	if _, err := os.Lstat(c.file(name)); err == nil {
		return true
	}
	return c.fileAbove(name) != ""
}

func (c Checkout) isFolder(name string) bool {
	info, err := os.Lstat(c.file(name))
	return err == nil && info.IsDir() && c.fileAbove(name) == ""
}

func (c Checkout) fileAbove(name string) string {
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if info, err := os.Lstat(c.file(above)); err == nil && !info.IsDir() {
			return above
		}
	}
	return ""
}

// Uncommitted is what a checkout holds that git could not bring back.
type Uncommitted struct {
	Checkout
	tracked map[string]bool
	changed map[string]bool
	links   map[string]bool // the submodules
}

// Uncommitted looks at the checkout once, for any number of calls of InTheWay.
func (c Checkout) Uncommitted(ctx context.Context) (*Uncommitted, error) {
	u := &Uncommitted{Checkout: c, tracked: map[string]bool{}, changed: map[string]bool{}, links: map[string]bool{}}
	status, err := c.List(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	for _, line := range status {
		name := line[3:]
		// A file that is merely deleted holds nothing, but a folder may have taken its place.
		u.changed[name] = line[:2] != " D" || c.has(name)
	}
	index, err := c.List(ctx, "ls-files", "-z", "-v", "--stage")
	for _, line := range index {
		facts, name, _ := strings.Cut(line, "\t")
		u.tracked[name] = true
		if f := strings.Fields(facts); f[1] == git.Gitlink {
			u.links[name] = true
		} else if f[0] != "H" && !u.changed[name] { // git has been told not to look at this one
			u.changed[name] = c.has(name) && c.blob(ctx, name) != f[2]
		}
	}
	return u, err
}

// blob names a file's content as git would store it. It is empty for what is no file.
func (c Checkout) blob(ctx context.Context, name string) (id string) {
	if target, err := os.Readlink(c.file(name)); err == nil {
		id, _ = c.Feed(ctx, target, "hash-object", "--stdin")
	} else {
		id, _ = c.Run(ctx, "hash-object", "--", name)
	}
	return id
}

// InTheWay lists the user's files that changes would overwrite. Ignored ones count.
func (u *Uncommitted) InTheWay(changes map[string]git.Change) (files []string) {
	paths := slices.Collect(maps.Keys(changes))
	for name, change := range changes {
		becomesLink, goes := strings.HasPrefix(change.After, git.Gitlink), strings.HasPrefix(change.After, "000000")
		switch {
		case u.changed[name]:
			files = append(files, name)
		case becomesLink && u.isFolder(name): // git leaves all that is in it
		case u.links[name] && !becomesLink && !goes:
			// For a file, git would delete the submodule's folder with whatever it holds.
			if inside, _ := os.ReadDir(u.file(name)); len(inside) > 0 {
				files = append(files, name)
			}
		case !u.tracked[name]:
			files = append(files, u.untrackedAt(name, paths)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// untrackedAt looks above a new file's place, at it and below it.
func (u *Uncommitted) untrackedAt(name string, paths []string) (files []string) {
	if above := u.fileAbove(name); u.tracked[above] {
		return nil
	} else if above != "" {
		return []string{above}
	}
	_ = filepath.WalkDir(u.file(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // Mostly nothing is there.
		}
		below, _ := filepath.Rel(u.Dir, file)
		// On a disk that ignores case, a file that is renamed by case alone is found under its new name.
		renamed := func(old string) bool {
			return u.tracked[old] && strings.EqualFold(old, below) && sameFile(u.file(old), file)
		}
		if below = filepath.ToSlash(below); u.changed[below] || !u.tracked[below] && !slices.ContainsFunc(paths, renamed) {
			files = append(files, below)
		}
		return nil
	})
	return files
}

func sameFile(one, other string) bool {
	a, errA := os.Lstat(one)
	b, errB := os.Lstat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
