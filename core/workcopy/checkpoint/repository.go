package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"errand/core/workcopy/git"
)

// repository is where a checkout and its git data lay before the run, whatever the run points them at.
type repository struct {
	Root, Dir, Common string
	Links             string // where git writes: it follows them, so an undo needs them unchanged
}

func findRepository(ctx context.Context, root string, env []string) (r repository, err error) {
	g := git.In(root, env).WithEnv("GIT_CEILING_DIRECTORIES=" + filepath.Dir(root))
	r.Root = root
	if r.Dir, err = g.Run(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
		return r, err
	}
	if r.Common, err = g.Run(ctx, "rev-parse", "--git-common-dir"); !filepath.IsAbs(r.Common) {
		r.Common = filepath.Join(root, r.Common)
	}
	r.Common = resolved(r.Common)
	r.Links = links(r.Dir, false) + links(r.Common, false) + links(filepath.Join(r.Common, "objects"), false) +
		links(filepath.Join(r.Dir, "logs"), true) + links(filepath.Join(r.Common, "logs"), true) + links(filepath.Join(r.Common, "refs"), true) +
		links(filepath.Join(r.Common, "reftable"), false)
	return r, err
}

func links(dir string, deep bool) (found string) {
	items, _ := os.ReadDir(dir) // git cannot write through what is not there
	for _, item := range items {
		if name := filepath.Join(dir, item.Name()); item.Type() == fs.ModeSymlink {
			found += name + "\x00" + resolved(name) + "\x00"
		} else if deep && item.IsDir() {
			found += links(name, true)
		}
	}
	return found
}

// busy names the git command that is half done, if any. A bisection can go on after an undo.
func (r repository) busy() string {
	if verb := git.Unfinished(r.Dir); verb != "bisect" {
		return verb
	}
	return ""
}

// userGit is git in the user's repository, whose configuration the run may have written.
// So it is given only plumbing that starts no program, and no way to fetch a missing object.
type userGit struct{ git.Git }

func (r repository) open(env []string) userGit {
	return userGit{git.In(r.Root, env).With("--git-dir="+r.Dir, "--work-tree="+r.Root, "--no-replace-objects").
		WithEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")}
}

// writing readies git to write an index, which runs the clean filter of any file that was edited just before.
func (g userGit) writing(ctx context.Context) (userGit, error) {
	keys, _, err := g.ask(ctx, "config", "-z", "--name-only", "--get-regexp", `^(filter\..*\.(clean|smudge|process|required)|hook\..*\.event)$`)
	env := []string{"GIT_CONFIG_COUNT=0"}
	for i, key := range strings.FieldsFunc(keys, func(r rune) bool { return r == 0 }) {
		env[0] = fmt.Sprintf("GIT_CONFIG_COUNT=%d", i+1)
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	return userGit{g.WithEnv(env...)}, err
}

// ignored gives the topmost paths that git ignores.
func (g userGit) ignored(ctx context.Context) (map[string]bool, error) {
	names, err := g.ListIgnored(ctx)
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.TrimSuffix(name, "/")] = true
	}
	for _, name := range names {
		delete(set, path.Dir(strings.TrimSuffix(name, "/"))) // git also lists a folder that merely has nothing else in it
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
