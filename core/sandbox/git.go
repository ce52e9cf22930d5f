package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/task"
)

// addGit finds the folder's checkout, unless Root names a copy. It lets the run commit, but not
// plant anything that git would later run for the user.
func (s *Sandbox) addGit() {
	p, v := &s.Policy, s.View
	if p.Root == "" {
		p.Root = p.findRoot()
	}
	if p.Root == "" || p.Level != task.Workspace {
		return
	}
	dotGit := filepath.Join(p.Root, ".git")
	own, common := gitFolders(v, dotGit)
	if own != dotGit {
		p.Frozen = append(p.Frozen, v.Existing(dotGit)...)
	}
	if common == "" {
		return
	}
	_ = os.Mkdir(v.Real(filepath.Join(common, "hooks")), 0o750) // only what exists can be frozen
	s.addGitFolder(common, own)
	if config := filepath.Join(common, "config"); s.grounds.Installs && len(p.Commands) == 0 { // husky writes there
		p.Frozen = slices.DeleteFunc(p.Frozen, func(path string) bool { return path == config })
	}
}

// findRoot does not look out of a hidden folder, nor at a repository of the whole home folder.
func (p *Policy) findRoot() string {
	for folder := p.Folder; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if folder != p.Folder && (folder == p.UserHome || slices.Contains(p.Hidden, folder)) {
			break
		}
		// An empty one is a sandbox's placeholder.
		if dotGit := filepath.Join(folder, ".git"); readSmall(dotGit) != "" || len(View(nil).Existing(filepath.Join(dotGit, "HEAD"), filepath.Join(dotGit, "config"))) > 0 {
			return folder
		}
	}
	return ""
}

// gitFolders gives a checkout's own git folder, and the one that it shares with other worktrees.
// A .git file counts only if the folder that it names points back, since a run may have written it.
func gitFolders(v View, dotGit string) (own, common string) {
	if info, err := os.Lstat(v.Real(dotGit)); err == nil && info.IsDir() {
		return dotGit, dotGit
	}
	follow := func(file, text string) string {
		if text = strings.TrimSpace(text); !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(file), text)
		}
		return v.Resolve(text)
	}
	own = follow(dotGit, strings.TrimPrefix(readSmall(v.Real(dotGit)), "gitdir:"))
	back, shared, config := filepath.Join(own, "gitdir"), filepath.Join(own, "commondir"), filepath.Join(own, "config")
	if common = follow(shared, readSmall(v.Real(shared))); follow(back, readSmall(v.Real(back))) == dotGit && filepath.Dir(filepath.Dir(own)) == common {
		return own, common
	}
	if trees := configValues(readSmall(v.Real(config)), "worktree"); len(trees) > 0 && follow(config, trees[0]) == filepath.Dir(dotGit) {
		return own, own // a submodule's
	}
	return "", ""
}

// addGitFolder opens a git folder and those of its submodules, less what names programs to run.
// The folders on the way are opened one by one, so that none can be swapped for another.
func (s *Sandbox) addGitFolder(folder, own string) {
	p, v := &s.Policy, s.View
	p.Open, s.gitFolders = append(p.Open, folder), append(s.gitFolders, folder)
	in := func(names ...string) string { return filepath.Join(folder, filepath.Join(names...)) }
	below := []string{in("modules")}
	if len(v.Existing(in("HEAD"))) > 0 {
		p.Frozen = append(p.Frozen, v.Existing(in("config"), in("config.worktree"), in("hooks"), in("gitdir"))...)
		s.freezeNamed(folder)
		if shared := readSmall(v.Real(in("commondir"))); runtime.GOOS != "windows" && (shared == "" || shared == pinText) {
			s.Traces.Pins = append(s.Traces.Pins, View(nil).Resolve(v.Real(in("commondir"))))
		}
		p.Frozen = append(p.Frozen, in("commondir"))
		if filepath.Dir(own) != in("worktrees") {
			p.Frozen = append(p.Frozen, v.Existing(in("worktrees"))...)
		} else {
			below = append(below, in("worktrees"))
		}
	} else { // it holds git folders
		entries, _ := os.ReadDir(v.Real(folder))
		below = nil
		for _, entry := range entries {
			below = append(below, in(entry.Name()))
		}
	}
	for _, path := range below {
		if info, err := os.Lstat(v.Real(path)); err == nil && info.IsDir() && len(p.Open) < maxGitFolders {
			s.addGitFolder(path, own)
		}
	}
}

// freezeNamed freezes the files that a git folder's config includes, and the link to it from its submodule.
func (s *Sandbox) freezeNamed(folder string) {
	config := readSmall(s.View.Real(filepath.Join(folder, "config")))
	named := configValues(config, "path")
	for _, tree := range configValues(config, "worktree") {
		named = append(named, filepath.Join(tree, ".git"))
	}
	for _, path := range named {
		if path = (Policy{Folder: folder}).absolute(path); readSmall(s.View.Real(path)) != "" {
			s.Frozen = append(s.Frozen, s.View.Resolve(path))
		}
	}
}

// prePush is the one hook of a git that runs beside the sandbox: without it LFS files would not be sent.
const prePush = `#!/bin/sh
[ -n "$(ls "$(git rev-parse --git-common-dir)/lfs/objects" 2>/dev/null)" ] || exit 0
exec git lfs pre-push "$@"
`

const gitSettings = "GIT_CONFIG_PARAMETERS"

var submoduleName = lazy.Regexp(`(?i)\[submodule[ ."]+([^"\]=\n\x00]{1,200})`)

// guardGit keeps a git that runs beside the sandbox from the repository's hooks, which mostly run the
// folder's own code. Inside, it has the hooks but no key to sign with.
func (s *Sandbox) guardGit() error {
	with := func(settings ...string) string {
		words := []string{host.Getenv(s.user.env, gitSettings)}
		for _, setting := range settings {
			words = append(words, Quote(setting))
		}
		return strings.TrimSpace(strings.Join(words, " "))
	}
	hooks := private(s.Cache, "hooks")
	// To look into a nested repository is to run its filters, and .gitmodules could ask for that.
	outer := []string{"core.hooksPath=" + hooks, "core.fsmonitor=false", "safe.bareRepository=explicit", "diff.ignoreSubmodules=dirty"}
	for _, found := range submoduleName().FindAllStringSubmatch(readSmall(s.View.Real(filepath.Join(s.Root, ".gitmodules"))), maxGitFolders) {
		outer = append(outer, "submodule."+found[1]+".ignore=dirty")
	}
	s.Outer[gitSettings] = with(outer...)
	s.Inner[gitSettings] = with("commit.gpgSign=false", "tag.gpgSign=false", "core.fsmonitor=false")
	return cmp.Or(os.MkdirAll(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "pre-push"), []byte(prePush), 0o700))
}

// Each opened or frozen path is a mount and an argument of the sandbox, and those are limited.
const maxGitFolders = 150

// configValues gives the values of a key in git's config or a file like it, whatever the section.
func configValues(config, key string) (values []string) {
	for line := range strings.Lines(config) {
		if name, value, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(name), key) {
			values = append(values, strings.Trim(strings.TrimSpace(value), `"`))
		}
	}
	return values
}
