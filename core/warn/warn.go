// Package warn finds the reasons to read a change before it lands. It judges the files as they
// were and as they are, not a patch of them, so no attribute or diff setting can hide a line.
package warn

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/ops"
)

// File is one changed file.
type File struct {
	Old, New Version
}

// Version is a file on one side of the change. It has no Path if the file is not there.
type Version struct {
	Path   string // from the top of the repository, with slashes
	Size   int64
	Text   string
	Unread bool // too large, so Text is empty
}

// Task is what the warnings need to know of the task that made the change.
type Task struct {
	Check  string
	Folder string // where the check runs, from the top of the repository
}

// Find gives at most one warning of each kind for each file. read gives any file of the repository
// as it was before the change, or nothing: the check is followed through the scripts that it runs.
func Find(files []File, task Task, read func(path string) string) []ops.Warning {
	found := findings{}
	found.check(files, follow(task, read))
	found.tests(files)
	found.secrets(files)
	for _, f := range files {
		found.automation(f)
		found.large(f)
	}
	warnings := make([]ops.Warning, 0, len(found))
	for _, warning := range found {
		warnings = append(warnings, warning)
	}
	order := []string{"secret", "check", "tests", "automation", "large"}
	slices.SortFunc(warnings, func(a, b ops.Warning) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), cmp.Compare(a.Path, b.Path))
	})
	return warnings
}

// findings are by kind and path. The first one stays, so the gravest is looked for first.
type findings map[[2]string]ops.Warning

func (found findings) add(kind, path string, says message.Phrase) {
	if _, has := found[[2]string{kind, path}]; !has {
		found[[2]string{kind, path}] = ops.Warning{Kind: kind, Path: path, Remark: ops.Remarks(says)}
	}
}

func (f File) path() string { return cmp.Or(f.New.Path, f.Old.Path) }

// either gives the file's old or new path, whichever passes the test, or nothing.
func (f File) either(test func(path string) bool) string {
	for _, p := range []string{f.New.Path, f.Old.Path} {
		if p != "" && test(p) {
			return p
		}
	}
	return ""
}

// changedLines are those that only one side has, or has more often, whatever their indentation.
func (f File) changedLines() (removed, added []string) {
	lines := func(text string) (all []string) {
		for line := range strings.Lines(text) {
			all = append(all, strings.TrimSpace(line))
		}
		return all
	}
	return unpaired(lines(f.Old.Text), lines(f.New.Text), func(line string) string { return line })
}

// unpaired drops the pairs of an old and a new item that have the same key.
func unpaired[T any, K comparable](old, now []T, key func(T) K) (gone, fresh []T) {
	without := func(items, others []T) (rest []T) {
		count := map[K]int{}
		for _, other := range others {
			count[key(other)]++
		}
		for _, item := range items {
			if k := key(item); count[k] > 0 {
				count[k]--
			} else {
				rest = append(rest, item)
			}
		}
		return rest
	}
	return without(old, now), without(now, old)
}

// pattern is compiled when first used, so that it costs a command nothing at its start.
type pattern func() *regexp.Regexp

// anyOf matches what one of the expressions matches.
func anyOf(expressions ...string) pattern {
	return lazy.Regexp("(?:" + strings.Join(expressions, ")|(?:") + ")")
}

// named matches the paths that end in one of the names, in either case, as macOS and Windows do.
func named(names ...string) pattern {
	return anyOf(`(?i)(?:^|/)(?:` + strings.Join(names, "|") + `)$`)
}

func (p pattern) in(text string) bool { return p().MatchString(text) }

func extension(file string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(file), ".")) }
