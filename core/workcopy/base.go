package workcopy

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/task"
	"errand/core/workcopy/git"
)

const fetchLimit = 2 * time.Minute

// findBase decides which commit a first run starts from.
func (s *site) findBase(ctx context.Context, src *source, o *Options) error {
	name := o.Base
	if name == "" && o.Recurs {
		name = src.defaultBranch(ctx)
	}
	name = cmp.Or(name, "HEAD")
	if name == "HEAD" || strings.HasSuffix(name, "/HEAD") {
		if branch, _ := src.Run(ctx, "rev-parse", "--abbrev-ref", name, "--"); branch != "" {
			if branch, _, _ = strings.Cut(branch, "\n"); src.Commit(ctx, branch) != "" {
				name = branch
			}
		}
	}
	s.Base = name
	if s.BaseCommit = src.Commit(ctx, "refs/heads/"+name); s.BaseCommit != "" {
		s.OwnCode = !strings.HasPrefix(name, git.BranchPrefix)
		return nil
	}
	var offline error
	if remote, branch := src.remoteOf(name); remote != "" {
		o.progress("copy.fetching", name)
		offline = src.fetch(ctx, remote, fmt.Sprintf("+refs/heads/%s:refs/remotes/%s/%[1]s", branch, remote))
	}
	s.BaseCommit = src.Commit(ctx, name)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.BaseCommit == "" && offline != nil:
		return message.Error("copy.base-never-fetched", name, offline)
	case s.BaseCommit == "" && name == "HEAD":
		return message.Error("copy.no-commit", s.Repo)
	case s.BaseCommit == "":
		return message.Error("copy.no-base", strconv.Quote(name), s.Repo)
	case offline != nil:
		s.Stale = true
		s.note("copy.base-stale", name, task.Brief(message.Of(offline), 200))
	}
	s.OwnCode = !src.isAgents(ctx, s.BaseCommit)
	return nil
}

// defaultBranch gives "" for a repository that has none of the usual ones.
func (s *source) defaultBranch(ctx context.Context) string {
	upstream, _ := s.Run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	named := strings.TrimPrefix(upstream, "refs/remotes/origin/")
	for _, ref := range []string{"heads/" + named, "remotes/origin/" + named, "heads/" + s.get("init.defaultbranch"), "heads/main", "heads/master"} {
		if !strings.HasSuffix(ref, "/") && s.Commit(ctx, "refs/"+ref) != "" {
			_, name, _ := strings.Cut(ref, "/")
			return name
		}
	}
	return ""
}

// remoteOf splits origin/main, or origin/main~2, if the repository has such a remote.
func (s *source) remoteOf(name string) (remote, branch string) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/")
	if end := strings.IndexAny(name, "~^@:"); end >= 0 {
		name = name[:end]
	}
	for i := range name {
		if name[i] == '/' && s.get("remote."+name[:i]+".url") != "" {
			return name[:i], name[i+1:]
		}
	}
	return "", ""
}

func (s *source) fetch(ctx context.Context, remote, spec string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchLimit, message.Error("copy.remote-silent"))
	defer cancel()
	return s.Fetch(ctx, remote, spec)
}

// isAgents is true for a commit that is on none of the user's own branches or tags.
func (s *source) isAgents(ctx context.Context, id string) bool {
	own, err := s.Run(ctx, "rev-list", "-1", id, "--not", "--exclude="+git.BranchPrefix+"*", "--branches", "--exclude=*/"+git.BranchPrefix+"*", "--remotes", "--tags")
	return err != nil || own != ""
}

// continueFrom has a reply go on where the run that it answers left off, with whatever the
// user has added to the branch since.
func (s *site) continueFrom(ctx context.Context, src *source, earlier *Copy) bool {
	if earlier.ResultOnDisk() != "" {
		s.Expect = src.Commit(ctx, "refs/heads/"+earlier.Branch)
	}
	older, _ := earlier.worktreeRecord()
	s.Base, s.BaseCommit, s.Stale = cmp.Or(earlier.Base, "HEAD"), cmp.Or(earlier.BaseCommit, older), earlier.Stale
	if s.Start = s.Expect; s.Start == "" && earlier.Start != "" {
		s.Start = src.Commit(ctx, cmp.Or(earlier.Tip, earlier.Start))
	}
	if s.Start == "" && earlier.ResultOnDisk() != "" {
		s.note("copy.earlier-gone", earlier.Branch)
		s.Advice = append(s.Advice, "Your earlier changes are no longer in the folder: the user has merged or dropped them. Look at how things stand first.")
	}
	s.OwnCode = earlier.OwnCode && s.Start == earlier.Start
	return s.Start != ""
}
