// Package repo is what landing does with git in the user's own repository. It works on
// commits and trees, so nothing that a run wrote is executed, and it runs no hook.
package repo

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	if root, inGit := git.Root(dir); !inGit || root != dir {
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

// Refs maps the full names of branches, local and remote, to their commits.
type Refs map[string]string

// Refs reads all branches at once.
func (r *Repo) Refs(ctx context.Context) (Refs, error) {
	list, err := r.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
	refs := Refs{}
	for line := range strings.Lines(list) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	return refs, err
}

// Branch gives a local branch's commit, or "".
func (refs Refs) Branch(name string) string { return refs["refs/heads/"+name] }

// Target is a branch to land on.
type Target struct {
	Branch string // local; empty if the base was no branch
	Remote string // whose branch of that name it must first catch up with, if any
}

// Tracking is the full name of the remote's branch.
func (t Target) Tracking() string { return "refs/remotes/" + t.Remote + "/" + t.Branch }

// TargetOf gives the local branch that stands for a base.
func (r *Repo) TargetOf(refs Refs, base string) Target {
	if name := strings.TrimPrefix(base, "refs/heads/"); refs.Branch(name) != "" {
		return Target{Branch: name}
	}
	name := strings.TrimPrefix(strings.TrimPrefix(base, "refs/"), "remotes/")
	for i := range name {
		if name[i] == '/' && r.Setting("remote."+name[:i]+".url") != "" && refs["refs/remotes/"+name] != "" && name[i+1:] != "HEAD" {
			return Target{Remote: name[:i], Branch: name[i+1:]}
		}
	}
	return Target{}
}

// Upstream is the full name of the remote branch that a target follows, or "".
func (r *Repo) Upstream(t Target) string {
	if t.Remote != "" {
		return t.Tracking()
	}
	if remote := r.Setting("branch." + t.Branch + ".remote"); remote != "" {
		return "refs/remotes/" + remote + "/" + strings.TrimPrefix(r.Setting("branch."+t.Branch+".merge"), "refs/heads/")
	}
	return ""
}

// Tree gives the tree of a commit.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.Run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Park moves a branch's commit to a ref of Errand's own, from which Unpark brings it back.
func (r *Repo) Park(ctx context.Context, branch, tip string) error {
	_, err := r.Run(ctx, "update-ref", parked(branch), tip)
	return err
}

func parked(branch string) string {
	return "refs/errand/discarded/" + strings.TrimPrefix(branch, "errand/")
}

// Unpark makes the branch again, unless it is there.
func (r *Repo) Unpark(ctx context.Context, branch, tip string) error {
	if now := r.Commit(ctx, "refs/heads/"+branch); now == "" {
		if _, err := r.Run(ctx, "branch", "--no-track", branch, tip); err != nil {
			return err
		}
	} else if !r.IsAncestor(ctx, tip, now) {
		return message.Error("repo.branch-taken", branch)
	}
	return r.Forget(ctx, branch)
}

// Forget lets go of what Park kept.
func (r *Repo) Forget(ctx context.Context, branch string) error {
	_, err := r.Run(ctx, "update-ref", "-d", parked(branch))
	return err
}

// DropBranches deletes those of the branches that still stand where they are expected. Git
// itself keeps one that is checked out.
func (r *Repo) DropBranches(ctx context.Context, expected map[string]string) error {
	refs, err := r.Refs(ctx)
	var names []string
	for name, tip := range expected {
		if tip != "" && refs.Branch(name) == tip {
			names = append(names, name)
		}
	}
	if err == nil && len(names) > 0 {
		_, err = r.Run(ctx, slices.Concat([]string{"branch", "--quiet", "-D", "--"}, names)...)
	}
	return err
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
	g := r.Git
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		g = g.WithEnv(fmt.Sprintf("GIT_%s_NAME=Errand", role), fmt.Sprintf("GIT_%s_EMAIL=%s", role, git.OwnEmail), fmt.Sprintf("GIT_%s_DATE=@1000000000 +0000", role))
	}
	return g.Run(ctx, args...)
}
