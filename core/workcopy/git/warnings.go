package git

import (
	"context"
	"slices"
	"strings"

	"errand/core/ops"
	"errand/core/warn"
)

// A file past either limit is not read, and is itself a warning.
const (
	examinedFile  = 16 << 20
	examinedTotal = 256 << 20
)

// Warnings gives the reasons to read the change between two commits before it lands.
func (g Git) Warnings(ctx context.Context, from, to string, task warn.Task) ([]ops.Warning, error) {
	files, ids, err := g.changedBlobs(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var all []string
	for _, pair := range ids {
		all = append(all, pair[:]...)
	}
	sizes, err := g.blobSizes(ctx, slices.DeleteFunc(all, func(id string) bool { return id == "" }))
	if err != nil {
		return nil, err
	}
	var wanted []string
	room := int64(examinedTotal)
	for i, pair := range ids {
		for side, v := range []*warn.Version{&files[i].Old, &files[i].New} {
			if v.Size = sizes[pair[side]]; v.Size > min(examinedFile, room) {
				v.Unread = pair[0] != pair[1]
			} else if v.Size > 0 {
				wanted, room = append(wanted, pair[side]), room-v.Size
			}
		}
	}
	texts, err := g.blobStarts(ctx, wanted, examinedFile)
	if err != nil {
		return nil, err
	}
	for i, pair := range ids {
		files[i].Old.Text, files[i].New.Text = texts[pair[0]], texts[pair[1]]
	}
	read := map[string]string{}
	warnings := warn.Find(files, task, func(path string) string {
		if _, asked := read[path]; !asked {
			read[path], _ = g.Run(ctx, "cat-file", "blob", from+":"+path) // a check may name what is not there
		}
		return read[path]
	})
	return warnings, context.Cause(ctx)
}

// changedBlobs lists the changed files, and for each its old and new blob. A submodule has none.
func (g Git) changedBlobs(ctx context.Context, from, to string) (files []warn.File, ids [][2]string, err error) {
	fields, err := g.List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--ignore-submodules=none", from, to, "--")
	for err == nil && len(fields) >= 2 {
		entry := strings.Fields(strings.TrimPrefix(fields[0], ":")) // two modes, two ids and a letter
		paths := [2]string{fields[1], fields[1]}
		if fields = fields[2:]; entry[4][0] == 'R' {
			paths[1], fields = fields[0], fields[1:]
		}
		var pair [2]string
		for side, mode := range entry[:2] {
			if mode == absent {
				paths[side] = ""
			} else if mode != Gitlink {
				pair[side] = entry[2+side]
			}
		}
		files, ids = append(files, warn.File{Old: warn.Version{Path: paths[0]}, New: warn.Version{Path: paths[1]}}), append(ids, pair)
	}
	return files, ids, err
}
