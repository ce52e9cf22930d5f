package git

import (
	"context"
	"slices"
	"strings"
)

// Change is a file's "MODE ID" on each side. Both are zeros where it is absent.
type Change struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// Gitlink is the mode of a submodule's entry.
const Gitlink = "160000"

const absent = "000000"

// Adds is true if the file was not there before.
func (c Change) Adds() bool { return strings.HasPrefix(c.Before, absent) }

// Deletes is true if the file is not there after.
func (c Change) Deletes() bool { return strings.HasPrefix(c.After, absent) }

// WasSubmodule is true if it was one before.
func (c Change) WasSubmodule() bool { return strings.HasPrefix(c.Before, Gitlink) }

// IsSubmodule is true if it is one after.
func (c Change) IsSubmodule() bool { return strings.HasPrefix(c.After, Gitlink) }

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

// ListIgnored lists the files that git ignores, and a folder in the place of all that it holds.
func (g Git) ListIgnored(ctx context.Context) ([]string, error) {
	return g.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}
