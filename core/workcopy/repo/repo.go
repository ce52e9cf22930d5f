// Package repo is what landing does with git in the user's own repository. It works on
// commits and trees, so nothing that a run wrote is executed, and it runs no hook.
package repo

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

// Repo is one repository, seen from one of its checkouts.
type Repo struct {
	git.Git
	Common string // the git folder that all its worktrees share
	config map[string]string
}

// Open fails if dir is no longer the top of a checkout.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	if !git.IsTop(dir) {
		return nil, message.Error("repo.missing", dir)
	}
	r := &Repo{Git: git.In(dir, env).With("--no-replace-objects", "--literal-pathspecs", "-c", "core.fsync=committed,reference"), config: map[string]string{}}
	common, err := r.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	r.Common = filepath.Clean(common)
	settings, err := r.List(ctx, "config", "--list", "-z")
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "\n")
		r.config[key] = value
	}
	return r, err
}

// SomeCheckout gives the main checkout of a git folder or, if that is bare, a linked one. It is empty if there is none.
func SomeCheckout(common string) string {
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // it may have none
	for _, entry := range linked {
		link, _ := os.ReadFile(filepath.Join(common, "worktrees", entry.Name(), "gitdir"))
		if file := strings.TrimSpace(string(link)); filepath.IsAbs(file) {
			if _, err := os.Lstat(file); err == nil {
				return filepath.Dir(file)
			}
		}
	}
	return ""
}

// Setting is a value of git's configuration, by its key as git lists it.
func (r *Repo) Setting(key string) string { return r.config[key] }

// Scratch gives the same repository with a folder of its own for new objects, below parent, so
// that a trial merge leaves nothing behind.
func (r *Repo) Scratch(parent string) (scratch *Repo, remove func(), err error) {
	dir := filepath.Join(parent, "objects-"+rand.Text())
	remove = func() { _ = os.RemoveAll(dir) }
	if err = os.MkdirAll(filepath.Join(dir, "info"), 0o700); err == nil {
		err = os.WriteFile(filepath.Join(dir, "info", "alternates"), []byte(filepath.Join(r.Common, "objects")+"\n"), 0o600)
	}
	if err != nil {
		remove()
		return nil, nil, err
	}
	return &Repo{r.With("-c", "core.fsync=none").WithEnv("GIT_OBJECT_DIRECTORY=" + dir), r.Common, r.config}, remove, nil
}

// Tree gives the tree of a commit.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Sign makes a commit as the user: under their name, and signed if their configuration says so.
func (r *Repo) Sign(ctx context.Context, tree, parent, text string) (string, error) {
	signing := "--no-gpg-sign"
	if wanted, _ := r.Run(ctx, "config", "--type=bool", "commit.gpgsign"); wanted == "true" {
		signing = "--gpg-sign"
	}
	id, err := r.With("-c", "i18n.commitEncoding=UTF-8").Feed(ctx, text, "commit-tree", signing, tree, "-p", parent)
	if err != nil {
		return "", message.Error("repo.cannot-commit", err)
	}
	return id, nil
}

// Draft makes a commit that is not meant to last. The same trees give the same commit.
func (r *Repo) Draft(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Results to be checked together", tree + "^{tree}"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.AsErrand(1e9).Run(ctx, args...)
}
