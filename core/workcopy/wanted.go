package workcopy

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/workcopy/git"
)

// ignoredIn lists the ignored files and folders of a checkout, without looking inside the folders.
func ignoredIn(ctx context.Context, g git.Git) (names []string, err error) {
	list, err := g.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=normal", "--ignore-submodules=all")
	for _, entry := range list {
		if name, ignored := strings.CutPrefix(entry, "!! "); ignored {
			names = append(names, strings.TrimSuffix(name, "/"))
		}
	}
	return names, err
}

// wanted says what should come into the copy, of the checkout's ignored files and its submodules'.
func (s *site) wanted(ctx context.Context, ignored []string) ([]string, error) {
	for _, p := range s.Parts[1:] {
		names, err := ignoredIn(ctx, git.In(filepath.Join(s.Repo, p.Dir), s.Env))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			ignored = append(ignored, path.Join(p.Dir, name))
		}
	}
	home, _ := filepath.EvalSymlinks(string(s.Home))
	if s.holdsUsersHome() {
		ignored = s.inWorkingFolder(ignored)
	}
	return slices.DeleteFunc(s.withoutWorktrees(ignored), func(name string) bool {
		return !reachable(s.Path, name) || host.Inside(home, filepath.Join(s.Repo, name))
	}), nil
}

func (s *site) usersHome() string {
	home, _ := filepath.EvalSymlinks(host.Getenv(s.Env, "HOME"))
	return home
}

// holdsUsersHome is true of a repository of dotfiles, which ignores the user's keys and all else.
func (s *site) holdsUsersHome() bool { return host.Inside(s.usersHome(), s.Repo) }

// inWorkingFolder keeps the names in the working folder, unless that is the user's home.
func (s *site) inWorkingFolder(names []string) []string {
	switch folder := filepath.ToSlash(s.Inside); {
	case host.Inside(s.usersHome(), filepath.Join(s.Repo, s.Inside)):
		return nil
	case covers(setOf(names), folder):
		return []string{folder}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !host.Inside(filepath.FromSlash(name), s.Inside) })
}

// withoutWorktrees leaves out the user's other worktrees: git would work on their repository in there.
func (s *site) withoutWorktrees(names []string) []string {
	records := filepath.Join(filepath.Dir(s.Parts[0].Objects), "worktrees")
	others, _ := os.ReadDir(records) // mostly there are none
	for _, other := range others {
		record := filepath.Join(records, other.Name())
		folder := filepath.Dir(within(record, strings.TrimSpace(readPlain(filepath.Join(record, "gitdir")))))
		if name, err := filepath.Rel(s.Repo, folder); err == nil && filepath.IsLocal(name) && exists(filepath.Join(folder, ".git")) {
			names = s.without(names, filepath.ToSlash(name))
		}
	}
	return names
}

// without takes a folder out of a list, which may have it as part of another.
func (s *site) without(names []string, folder string) (rest []string) {
	for _, name := range names {
		if strings.HasPrefix(folder, name+"/") {
			entries, _ := os.ReadDir(filepath.Join(s.Repo, name)) // what cannot be read could not be copied
			for _, entry := range entries {
				rest = append(rest, s.without([]string{path.Join(name, entry.Name())}, folder)...)
			}
		} else if name != folder {
			rest = append(rest, name)
		}
	}
	return rest
}
