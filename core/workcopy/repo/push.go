package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/message"
)

// Remotes says where a pull request for a branch goes: to base on the remote upstream, from
// the remote fork. The two are mostly the same.
func (r *Repo) Remotes(t Target) (upstream, base, fork string) {
	names := r.remotes()
	upstream, base = t.Remote, t.Branch
	if remote := r.Setting("branch." + t.Branch + ".remote"); upstream == "" && slices.Contains(names, remote) {
		upstream, base = remote, cmp.Or(strings.TrimPrefix(r.Setting("branch."+t.Branch+".merge"), "refs/heads/"), base)
	}
	if upstream == "" && slices.Contains(names, "origin") {
		upstream = "origin"
	} else if upstream == "" && len(names) == 1 {
		upstream = names[0]
	}
	return upstream, base, cmp.Or(r.Setting("branch."+t.Branch+".pushremote"), r.Setting("remote.pushdefault"), upstream)
}

func (r *Repo) remotes() (names []string) {
	for key := range r.config {
		if rest, isRemote := strings.CutPrefix(key, "remote."); isRemote && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	return names
}

// HasRemote is true if there is somewhere to push to.
func (r *Repo) HasRemote() bool { return len(r.remotes()) > 0 }

// Push puts a commit on one branch of a remote, and on nothing else, whatever the configuration
// says. It replaces only a commit that is among ours.
func (r *Repo) Push(ctx context.Context, remote, branch, commit string, ours []string) error {
	ref := "refs/heads/" + branch
	listed, err := r.Run(ctx, "ls-remote", "--", cmp.Or(r.Setting("remote."+remote+".pushurl"), remote), ref)
	if err != nil {
		return err
	}
	theirs, _, _ := strings.Cut(listed, "\t")
	if theirs != "" && !slices.Contains(ours, theirs) {
		return message.Error("repo.others-pushed", branch, remote)
	}
	// The hook that would send large files is not run.
	if _, err := os.Stat(filepath.Join(r.Common, "lfs", "objects")); err == nil || r.Setting("lfs.storage") != "" {
		if _, err := r.Run(ctx, "lfs", "push", "--", remote, commit); err != nil {
			return err
		}
	}
	_, err = r.With("-c", "remote."+remote+".mirror=false").Run(ctx,
		"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease="+ref+":"+theirs, "--", remote, commit+":"+ref)
	return err
}
