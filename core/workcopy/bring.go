package workcopy

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"errand/core/host"
	"errand/core/message"
	"errand/core/workcopy/git"
)

var (
	// Up to this size a folder is copied even where it could be a layer. A layer is a mount
	// point, on which the "rm -rf dist" of many a build script fails.
	smallFolder = size{files: 500, bytes: 16 << 20}
	// copyLimit is the most that is copied of the ignored files.
	copyLimit = size{files: 300_000, bytes: 2 << 30}
)

// Each layer slows down the start of every sandboxed command.
const maxLayers = 100

const includeFile = ".worktreeinclude"

// furnish brings the checkout's ignored files into the copy.
func (s *site) furnish(ctx context.Context, ignored []string, o *Options) (err error) {
	if s.Brought, err = s.wanted(ctx, ignored); err != nil {
		return err
	}
	home, _ := filepath.EvalSymlinks(string(s.Home))
	rest := s.Brought
	if o.mounts(s.Repo) && !host.Inside(home, s.Repo) && !s.holdsUsersHome() {
		if rest, err = s.mount(ctx); err != nil {
			return err
		}
	}
	return cmp.Or(s.bringPlainly(ctx, rest, o), s.exclude(s.Brought))
}

// bringPlainly copies ignored files and folders, as far as the limit allows.
func (s *site) bringPlainly(ctx context.Context, names []string, o *Options) error {
	o.progress("copy.measuring")
	names, total := s.withinLimit(ctx, names)
	var copied int
	var missing sync.Mutex
	var marks []string
	c := &copier{
		saw: func(to string) {
			if copied++; copied%1000 == 1 {
				o.progress("copy.copying", copied, total.files)
			}
			if slices.Contains(fixedPathMarks, filepath.Base(to)) {
				marks = append(marks, to)
			}
		},
		missed: func(from string) {
			missing.Lock()
			defer missing.Unlock()
			if name, _ := filepath.Rel(s.Repo, from); len(s.LeftOut) < maxListed {
				s.LeftOut = append(s.LeftOut, filepath.ToSlash(name))
			}
		},
	}
	if !s.Mounted {
		c.relink = s.relink
	}
	for _, name := range names {
		if !reachable(s.Path, name) {
			continue
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(s.inTree(name)), 0o777), c.copy(ctx, filepath.Join(s.Repo, name), s.inTree(name))); err != nil {
			return message.Error("copy.ignored-not-copied", err)
		}
	}
	if len(s.LeftOut) > 0 {
		s.Advice = append(s.Advice, "The user's checkout has these, and this copy lacks them: "+message.Some(s.LeftOut).String()+".")
	}
	if s.Mounted {
		return nil
	}
	return s.rehome(marks, o)
}

// withinLimit chooses what to copy. Past the limit that is what the project asks for, and
// then the smallest first.
func (s *site) withinLimit(ctx context.Context, names []string) (chosen []string, total size) {
	sizes := map[string]size{}
	for _, name := range names {
		sizes[name] = measure(ctx, filepath.Join(s.Repo, name), copyLimit)
		total = total.plus(sizes[name])
	}
	if total.within(copyLimit) {
		return names, total
	}
	names = slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(sizes[a].bytes, sizes[b].bytes) })
	asked, asks := s.included(ctx)
	var unasked size
	var left []string
	total = size{}
	for _, name := range names {
		switch {
		case covers(asked, name):
		case unasked.plus(sizes[name]).within(copyLimit) && (!asks || sizes[name].within(smallFolder)):
			unasked = unasked.plus(sizes[name])
		default:
			left = append(left, name)
			continue
		}
		chosen, total = append(chosen, name), total.plus(sizes[name])
	}
	partly := setOf(left)
	for name := range asked {
		if !partly[name] && covers(partly, name) {
			chosen = append(chosen, name)
		}
	}
	if slices.Reverse(left); len(left) > 0 {
		s.LeftOut = append(s.LeftOut, left[:min(len(left), maxListed)]...)
		s.note("copy.ignored-too-large",
			copyLimit.bytes>>30, copyLimit.files, message.Some(left), includeFile)
	}
	return chosen, total
}

// included gives the untracked files and folders that the project asks for, and whether it asks at all.
func (s *site) included(ctx context.Context) (map[string]bool, bool) {
	for _, file := range []string{filepath.Join(s.Repo, includeFile), s.inTree(includeFile)} {
		if readPlain(file) != "" {
			names, _ := git.In(s.Repo, s.Env).List(ctx, "ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-from="+file) // else all is named as left out
			return setOf(names), true
		}
	}
	return nil, false
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[strings.TrimSuffix(name, "/")] = true
	}
	return set
}

// covers is true if the set has the name, or a folder above it.
func covers(set map[string]bool, name string) bool {
	for name = strings.TrimSuffix(name, "/"); name != "." && len(set) > 0; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// exclude keeps the run's own `git add` from these, whatever becomes of .gitignore.
func (s *site) exclude(names []string) error {
	patterns := map[string]*strings.Builder{}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, name := range names {
		owner := s.Parts[0]
		for _, p := range s.Parts[1:] { // a submodule comes after those that hold it
			if strings.HasPrefix(name, p.Dir+"/") {
				owner = p
			}
		}
		if patterns[owner.GitDir] == nil {
			patterns[owner.GitDir] = &strings.Builder{}
		}
		patterns[owner.GitDir].WriteString("\n/" + escape.Replace(strings.TrimPrefix(name, owner.Dir+"/")))
	}
	root, err := os.OpenRoot(s.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	for gitDir, text := range patterns {
		file := path.Join(gitDir, "info/exclude")
		if err := cmp.Or(root.MkdirAll(path.Dir(file), 0o777), root.WriteFile(file, []byte(readPlain(s.inTree(file))+text.String()+"\n"), 0o666)); err != nil {
			return err
		}
	}
	return nil
}
