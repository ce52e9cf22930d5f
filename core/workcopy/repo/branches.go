package repo

import (
	"context"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/workcopy/git"
)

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

// Park moves a branch's commit to a ref of Errand's own, from which Unpark brings it back.
func (r *Repo) Park(ctx context.Context, branch, tip string) error {
	_, err := r.Run(ctx, "update-ref", parked(branch), tip)
	return err
}

func parked(branch string) string {
	return "refs/errand/discarded/" + strings.TrimPrefix(branch, git.BranchPrefix)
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
