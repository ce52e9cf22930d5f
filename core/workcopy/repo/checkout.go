package repo

import (
	"context"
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
		if !git.IsTop(c.Dir) {
			if onBranch && slices.ContainsFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, "locked") }) {
				return nil, message.Error("repo.out-of-reach", branch, c.Dir)
			}
			continue
		}
		if c.gitDir, err = c.Run(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
			return nil, err
		}
		if verb := git.Unfinished(c.gitDir); verb != "" && (onBranch || c.willReturnTo(branch)) {
			return nil, message.Error("repo.unfinished", verb, c.Dir)
		}
		if onBranch {
			checkouts = append(checkouts, c)
		}
	}
	return checkouts, nil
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

// blob names a file's content as git would store it. It is empty for what is no file.
func (c Checkout) blob(ctx context.Context, name string) (id string) {
	if target, err := os.Readlink(c.file(name)); err == nil {
		id, _ = c.Feed(ctx, target, "hash-object", "--stdin")
	} else {
		id, _ = c.Run(ctx, "hash-object", "--", name)
	}
	return id
}
