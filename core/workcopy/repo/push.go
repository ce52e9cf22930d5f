package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// Address gives a remote's address for fetching or for pushing, as it is written and as git rewrites it.
func (r *Repo) Address(ctx context.Context, remote string, pushing bool) (written, rewritten string) {
	written, which := r.Setting("remote."+remote+".url"), "--no-push"
	if pushing {
		written, which = cmp.Or(r.Setting("remote."+remote+".pushurl"), written), "--push"
	}
	rewritten, _ = r.Run(ctx, "remote", "get-url", which, "--", remote) // git takes an address for a remote's name, too
	return cmp.Or(written, remote), cmp.Or(rewritten, remote)
}

// Pushed gives the commit of a branch where a push to the remote would go, or "".
func (r *Repo) Pushed(ctx context.Context, remote, branch string) (string, error) {
	_, fetched := r.Address(ctx, remote, false)
	if _, pushed := r.Address(ctx, remote, true); pushed != fetched {
		remote = pushed
	}
	listed, err := r.Run(ctx, "ls-remote", "--", remote, "refs/heads/"+branch)
	for line := range strings.Lines(listed) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), "\t"); name == "refs/heads/"+branch {
			return id, err
		}
	}
	return "", err
}

// Alike is true for two commits that differ only in when they were made.
func (r *Repo) Alike(ctx context.Context, one, other string) bool {
	both, _ := r.List(ctx, "log", "-z", "--no-walk", "--no-show-signature", "--format=%T %P %B", one, other, "--") // one may have been collected as garbage
	return one == other || len(both) == 2 && both[0] == both[1]
}

// Push puts a commit on one branch of a remote, and on nothing else, whatever the configuration
// says. It fails unless the branch still stands at old, which is empty for a new one.
func (r *Repo) Push(ctx context.Context, remote, branch, old, commit string) error {
	// The hook that would send large files is not run.
	if r.hasLargeFiles() {
		if _, err := r.Run(ctx, "lfs", "push", "--", remote, commit); err != nil {
			return err
		}
	}
	ref := "refs/heads/" + branch
	_, err := r.With("-c", "remote."+remote+".mirror=false", "-c", "push.pushOption=").Run(ctx,
		"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--force-with-lease="+ref+":"+old, "--", remote, commit+":"+ref)
	return err
}

func (r *Repo) hasLargeFiles() bool {
	stored, _ := os.ReadDir(filepath.Join(r.Common, "lfs", "objects")) // most repositories have no such folder
	return len(stored) > 0 || r.Setting("lfs.storage") != ""
}
