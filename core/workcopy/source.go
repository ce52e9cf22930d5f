package workcopy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/workcopy/git"
)

// source is one of the user's repositories: the checkout, or a submodule in it.
type source struct {
	git.Git
	gitDir, common string
	config         []setting
	refs           string // as the file packed-refs has them
	symbolic       map[string]string
}

type setting struct{ scope, key, value string }

func readSource(ctx context.Context, dir string, env []string) (*source, error) {
	s := &source{Git: git.In(dir, env)}
	folders, err := s.Run(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
	if err != nil {
		return nil, message.Error("copy.repository-unreadable", dir, err)
	}
	s.gitDir, s.common, _ = strings.Cut(folders, "\n")
	s.gitDir, s.common = filepath.Clean(s.gitDir), filepath.Clean(s.common)
	list, err := s.List(ctx, "config", "--list", "--show-scope", "-z")
	for pair := range slices.Chunk(list, 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		if !hasValue {
			value = "true"
		}
		s.config = append(s.config, setting{pair[0], key, value})
	}
	return s, err
}

// readRefs leaves out the stash, and whatever else is not a branch or a tag.
func (s *source) readRefs(ctx context.Context) error {
	list, err := s.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes", "refs/tags")
	var refs strings.Builder
	s.symbolic = map[string]string{}
	for line := range strings.Lines(list) {
		if words := strings.Split(strings.TrimSuffix(line, "\n"), " "); words[2] != "" {
			s.symbolic[words[1]] = words[2]
		} else {
			refs.WriteString(words[0] + " " + words[1] + "\n")
		}
	}
	s.refs = refs.String()
	return err
}

func (s *source) get(key string) string {
	for _, c := range slices.Backward(s.config) {
		if c.key == key {
			return c.value
		}
	}
	return ""
}

// lfsStore is where git-lfs keeps the repository's large files.
func (s *source) lfsStore() string { return within(s.common, cmp.Or(s.get("lfs.storage"), "lfs")) }

func within(dir, path string) string {
	if path = host.ExpandUser(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// cloneConfig is the user's configuration, less what ties it to their own folders.
func (s *source) cloneConfig() string {
	var text strings.Builder
	home := host.Getenv(s.Env, "HOME")
	if ignore := filepath.Join(cmp.Or(host.Getenv(s.Env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore"); exists(ignore) {
		text.WriteString(configLine("core.excludesfile", ignore))
	}
	conditional := slices.ContainsFunc(s.config, func(c setting) bool { return strings.HasPrefix(c.key, "includeif.") })
	for _, c := range s.config {
		switch own := c.scope == "local" || c.scope == "worktree"; {
		case hasPrefix(c.key, "include", "maintenance.", "lfs.storage", "index.sparse", "extensions.worktreeconfig", "extensions.refstorage",
			"core.worktree", "core.bare", "core.fsmonitor", "core.splitindex", "core.untrackedcache", "core.ignorestat", "core.checkstat", "core.trustctime"):
			continue
		// The task may have another HOME, and an includeIf on the checkout's path does not hold at the copy's.
		case !own && (c.scope != "global" || !hasPrefix(c.key, "user.", "author.", "committer.", "core.", "filter.") && (!conditional || !hasPrefix(c.key, "url.", "credential."))):
			continue
		case strings.HasPrefix(c.key, "core.") && strings.HasPrefix(c.value, "~/"):
			c.value = filepath.Join(home, c.value[1:])
		case strings.HasPrefix(c.key, "remote.") && strings.HasSuffix(c.key, "url") && strings.HasPrefix(c.value, "."):
			c.value = filepath.Join(s.Dir, c.value)
		}
		text.WriteString(configLine(c.key, c.value))
	}
	// Nobody is there to unlock a key, and upkeep is for a repository that lasts.
	for _, key := range []string{"commit.gpgsign", "tag.gpgsign", "tag.forcesignannotated", "push.gpgsign", "maintenance.auto", "core.bare", "core.splitindex", "core.ignorestat"} {
		text.WriteString(configLine(key, "false"))
	}
	return text.String() + configLine("gc.auto", "0")
}

func configLine(key, value string) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	section := key[:first]
	if last > first {
		section += ` "` + quote(key[first+1:last]) + `"`
	}
	return fmt.Sprintf("[%s]\n\t%s = \"%s\"\n", section, key[last+1:], quote(value))
}
