package checkpoint

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"errand/core/workcopy/git"
)

// repository is where a checkout and its git data lay before the run, whatever the run points them at.
type repository struct{ Root, Dir, Common string }

func findRepository(ctx context.Context, root string, env []string) (r repository, err error) {
	g := git.In(root, env).WithEnv("GIT_CEILING_DIRECTORIES=" + filepath.Dir(root))
	r.Root = root
	if r.Dir, err = g.Run(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
		return r, err
	}
	if r.Common, err = g.Run(ctx, "rev-parse", "--git-common-dir"); !filepath.IsAbs(r.Common) {
		r.Common = filepath.Join(root, r.Common)
	}
	return r, err
}

// userGit is git in the user's repository, whose configuration the run may have written.
// So it is given only plumbing that starts no program, and no way to fetch a missing object.
type userGit struct{ git.Git }

func (r repository) open(env []string) userGit {
	return userGit{git.In(r.Root, env).With("--git-dir="+r.Dir, "--work-tree="+r.Root, "--no-replace-objects").
		WithEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")}
}

// ignored gives the topmost paths that git ignores.
func (g userGit) ignored(ctx context.Context) (map[string]bool, error) {
	names, err := g.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.TrimSuffix(name, "/")] = true
	}
	return set, err
}

// ask is Run for a question to which git's exit code 1 says no.
func (g userGit) ask(ctx context.Context, args ...string) (answer string, yes bool, err error) {
	answer, err = g.Run(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", false, nil
	}
	return answer, err == nil, err
}
