package repo

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/workcopy/git"
)

// Uncommitted is what a checkout holds that git could not bring back.
type Uncommitted struct {
	Checkout
	tracked map[string]bool
	changed map[string]bool
	links   map[string]bool // the submodules
}

// Uncommitted looks at the checkout once, for any number of calls of InTheWay.
func (c Checkout) Uncommitted(ctx context.Context) (*Uncommitted, error) {
	u := &Uncommitted{Checkout: c, tracked: map[string]bool{}, changed: map[string]bool{}, links: map[string]bool{}}
	status, err := c.List(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	for _, line := range status {
		name := line[3:]
		// A file that is merely deleted holds nothing, but a folder may have taken its place.
		u.changed[name] = line[:2] != " D" || c.has(name)
	}
	index, err := c.List(ctx, "ls-files", "-z", "-v", "--stage")
	for _, line := range index {
		facts, name, _ := strings.Cut(line, "\t")
		u.tracked[name] = true
		if f := strings.Fields(facts); f[1] == git.Gitlink {
			u.links[name] = true
		} else if f[0] != "H" && !u.changed[name] { // git has been told not to look at this one
			u.changed[name] = c.has(name) && c.blob(ctx, name) != f[2]
		}
	}
	return u, err
}

// InTheWay lists the user's files that changes would overwrite. Ignored ones count.
func (u *Uncommitted) InTheWay(changes map[string]git.Change) (files []string) {
	paths := slices.Collect(maps.Keys(changes))
	for name, change := range changes {
		becomesLink, goes := change.IsSubmodule(), change.Deletes()
		switch {
		case u.changed[name]:
			files = append(files, name)
		case becomesLink && u.isFolder(name): // git leaves all that is in it
		case u.links[name] && !becomesLink && !goes:
			// For a file, git would delete the submodule's folder with whatever it holds.
			if inside, _ := os.ReadDir(u.file(name)); len(inside) > 0 {
				files = append(files, name)
			}
		case !u.tracked[name]:
			files = append(files, u.untrackedAt(name, paths)...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// untrackedAt looks above a new file's place, at it and below it.
func (u *Uncommitted) untrackedAt(name string, paths []string) (files []string) {
	if above := u.fileAbove(name); u.tracked[above] {
		return nil
	} else if above != "" {
		return []string{above}
	}
	_ = filepath.WalkDir(u.file(name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // Mostly nothing is there.
		}
		below, _ := filepath.Rel(u.Dir, file)
		// On a disk that ignores case, a file that is renamed by case alone is found under its new name.
		renamed := func(old string) bool {
			return u.tracked[old] && strings.EqualFold(old, below) && sameFile(u.file(old), file)
		}
		if below = filepath.ToSlash(below); u.changed[below] || !u.tracked[below] && !slices.ContainsFunc(paths, renamed) {
			files = append(files, below)
		}
		return nil
	})
	return files
}

func sameFile(one, other string) bool {
	a, errA := os.Lstat(one)
	b, errB := os.Lstat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
