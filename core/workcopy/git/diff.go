package git

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"errand/core/ops"
)

const patchLimit = 1 << 20

// Diff compares two trees or commits. It runs none of the repository's diff programs.
func (g Git) Diff(ctx context.Context, from, to string) (ops.Diff, error) {
	diff := ops.Diff{Files: []ops.ChangedFile{}}
	compare := func(form ...string) []string {
		return slices.Concat([]string{"-c", "core.quotePath=false", "diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}, form, []string{from, to})
	}
	counts, err := g.List(ctx, compare("--numstat", "-z")...)
	if err != nil || len(counts) == 0 {
		return diff, err
	}
	for _, entry := range counts {
		if parts := strings.SplitN(entry, "\t", 3); len(parts) == 3 {
			file := ops.ChangedFile{Path: parts[2], Binary: parts[0] == "-"}
			file.Added, _ = strconv.Atoi(parts[0])
			file.Removed, _ = strconv.Atoi(parts[1])
			diff.Files = append(diff.Files, file)
		}
	}
	var patch capped
	if _, err = g.Stream(ctx, nil, &patch, compare("--patch")...); patch.full {
		err = nil
	}
	diff.Patch, diff.Raw = ops.Carry(patch.text.String())
	diff.Truncated = patch.full
	return diff, err
}

// capped keeps the start of what is written to it.
type capped struct {
	text strings.Builder
	full bool
}

func (c *capped) Write(data []byte) (int, error) {
	if room := patchLimit - c.text.Len(); len(data) > room {
		c.text.Write(data[:room])
		c.full = true
		return room, io.ErrShortWrite
	}
	return c.text.Write(data)
}
