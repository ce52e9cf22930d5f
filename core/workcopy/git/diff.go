package git

import (
	"bufio"
	"context"
	"slices"
	"strings"

	"errand/core/ops"
	"errand/core/patch"
)

// Diff compares two trees or commits. It runs none of the repository's diff programs, and a file
// is binary only by its content: an attribute, which the change itself may set, hides nothing.
func (g Git) Diff(ctx context.Context, from, to string) (ops.Diff, error) {
	if from == to {
		return patch.Join(nil), nil
	}
	parts, err := g.patch(ctx, from, to, "--")
	if err != nil {
		return patch.Join(nil), err
	}
	hidden, err := g.measureBinaries(ctx, parts)
	for some := range slices.Chunk(hidden, maxNamed) {
		if err == nil {
			err = g.reveal(ctx, from, to, some)
		}
	}
	return patch.Join(parts), err
}

func (g Git) patch(ctx context.Context, args ...string) (parts []patch.Part, err error) {
	err = g.With("-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false").Read(ctx, nil, func(out *bufio.Reader) (err error) {
		parts, err = patch.Read(out)
		return err
	}, slices.Concat([]string{"diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}, args)...)
	return parts, err
}

// measureBinaries notes their sizes, and gives those that are text by git's own rule: no NUL in the first 8000 bytes.
func (g Git) measureBinaries(ctx context.Context, parts []patch.Part) (text []*patch.Part, err error) {
	var ids []string
	for _, part := range parts {
		if part.File.Binary {
			ids = append(ids, strings.Fields(part.OldID+" "+part.NewID)...)
		}
	}
	sizes, err := g.blobSizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	starts, err := g.blobStarts(ctx, slices.DeleteFunc(ids, func(id string) bool { return sizes[id] > patch.FileLimit }), 8000)
	for i := range parts {
		if part := &parts[i]; part.File.Binary {
			part.File.OldBytes, part.File.NewBytes = sizes[part.OldID], sizes[part.NewID]
			if max(part.File.OldBytes, part.File.NewBytes) <= patch.FileLimit && !strings.Contains(starts[part.OldID]+starts[part.NewID], "\x00") {
				text = append(text, part)
			}
		}
	}
	return text, err
}

// reveal replaces parts with the patches that they have as text.
func (g Git) reveal(ctx context.Context, from, to string, hidden []*patch.Part) error {
	args := []string{"--text", from, to, "--"}
	for _, part := range hidden {
		if args = append(args, ":(top,literal)"+part.File.Path); part.File.From != "" {
			args = append(args, ":(top,literal)"+part.File.From)
		}
	}
	shown, err := g.With("--no-literal-pathspecs").patch(ctx, args...)
	for _, text := range shown {
		for _, part := range hidden {
			if part.File.Path == text.File.Path && part.File.From == text.File.From && part.File.Status == text.File.Status {
				*part = text
			}
		}
	}
	return err
}
