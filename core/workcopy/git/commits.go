package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// OwnEmail marks the commits that Errand makes under its own name.
const OwnEmail = "errand@localhost"

// Gitlink is the mode of a submodule's entry.
const Gitlink = "160000"

// Commit gives the commit that a name stands for, or "".
func (g Git) Commit(ctx context.Context, name string) string {
	id, _ := g.Run(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}")
	return id
}

// IsAncestor is true too for a commit and itself.
func (g Git) IsAncestor(ctx context.Context, older, newer string) bool {
	_, err := g.Run(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// Short is a commit's name as people write it.
func Short(id string) string { return id[:min(len(id), 7)] }

// Change is a file's "MODE ID" on each side. Both are zeros where it is absent.
type Change struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// Changes compares two commits or trees, by file.
func (g Git) Changes(ctx context.Context, from, to string) (map[string]Change, error) {
	list, err := g.List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to)
	changes := map[string]Change{}
	for pair := range slices.Chunk(list, 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(f) == 5 && len(pair) == 2 {
			changes[pair[1]] = Change{f[0] + " " + f[2], f[1] + " " + f[3]}
		}
	}
	return changes, err
}

// Fetch brings one ref, and changes nothing else.
func (g Git) Fetch(ctx context.Context, remote, spec string) (err error) {
	for range 3 { // runs that start together race for the ref
		_, err = g.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", remote, spec)
		if err == nil || !strings.Contains(err.Error(), "lock") {
			break
		}
	}
	return err
}

// The lines of a conflict. The one in the middle could also underline a heading.
const (
	OuterMarker = `^(<{7,}|>{7,}|[|]{7,})( |$)`
	AnyMarker   = OuterMarker + `|^={7}[[:space:]]*$`
)

// AddedMarkers lists those of the files that have more conflict markers in a tree than in the
// trees that it came from. A file may have such lines by right.
func (g Git) AddedMarkers(ctx context.Context, files []string, marker, tree string, before ...string) []string {
	counts := map[string]int{}
	for i, tree := range append([]string{tree}, before...) {
		found, _ := g.With("--literal-pathspecs").Run(ctx, slices.Concat([]string{"grep", "--no-color", "--count", "-z", "-I", "-E", marker, tree, "--"}, files)...) // it fails if there are none
		for found != "" {
			var name, text string
			name, found, _ = strings.Cut(strings.TrimPrefix(found, tree+":"), "\x00") // it may hold a line break
			text, found, _ = strings.Cut(found, "\n")
			count, _ := strconv.Atoi(strings.TrimSpace(text))
			if i > 0 {
				count = -count
			}
			counts[name] += count
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return counts[name] <= 0 })
}
