package checkpoint

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

var gitModes = map[string]entry{
	"100644": {Kind: file, Perm: 0o644}, "100755": {Kind: file, Perm: 0o755}, "120000": {Kind: link}, "160000": {Kind: submodule},
}

func gitEntry(mode, object string) entry {
	e, exists := gitModes[mode]
	if exists {
		e.Object = object
	}
	return e
}

func (e entry) gitMode() string {
	switch {
	case e.Kind == link:
		return "120000"
	case e.Kind == submodule:
		return "160000"
	case e.Kind != file:
		return "0"
	case e.Perm&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// treeOf gives what stands for a commit's files, also on a branch that has no commit yet.
func (g userGit) treeOf(ctx context.Context, commit string) (string, error) {
	if commit != "" {
		return commit, nil
	}
	return g.Run(ctx, "hash-object", "-t", "tree", "--stdin")
}

// staged gives the way from a commit to the index. A path in conflict counts as unchanged.
func (g userGit) staged(ctx context.Context, commit string) ([]change, error) {
	return g.differences(ctx, []string{"diff-index", "--cached", "--ita-invisible-in-index"}, commit)
}

// between gives the way from one commit to another.
func (g userGit) between(ctx context.Context, from, to string) ([]change, error) {
	if from == to {
		return nil, nil
	}
	return g.differences(ctx, []string{"diff-tree", "-r"}, from, to)
}

func (g userGit) differences(ctx context.Context, verb []string, commits ...string) (changes []change, err error) {
	for i := range commits {
		if commits[i], err = g.treeOf(ctx, commits[i]); err != nil {
			return nil, err
		}
	}
	items, err := g.List(ctx, slices.Concat(verb, []string{"-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none"}, commits, []string{"--"})...)
	for pair := range slices.Chunk(items, 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(f) == 5 && f[4] != "U" {
			changes = append(changes, change{pair[1], gitEntry(f[0], f[2]), gitEntry(f[1], f[3])})
		}
	}
	return changes, err
}

// holdObjects copies entries' blobs into a vault, so that they outlast git's pruning.
// One that is missing or past the limits stays as it is, with only its name.
func (g userGit) holdObjects(ctx context.Context, v *vault, entries []*entry) error {
	wanted := map[string][]*entry{}
	var names strings.Builder
	for _, e := range entries {
		if e.hasContent() && !e.held() {
			if wanted[e.Object] = append(wanted[e.Object], e); len(wanted[e.Object]) == 1 {
				names.WriteString(e.Object + "\n")
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	pipe, out := io.Pipe()
	defer pipe.Close()
	go func() {
		_, err := g.Stream(ctx, strings.NewReader(names.String()), out, "cat-file", "--batch")
		out.CloseWithError(err)
	}()
	in, room := bufio.NewReader(pipe), limits.checkout
	for range len(wanted) {
		line, err := in.ReadString('\n')
		if err != nil {
			return err
		}
		var object string
		var size int64
		if _, err := fmt.Sscanf(line, "%s blob %d", &object, &size); err != nil {
			continue // missing, as in a partial clone
		}
		if size <= min(limits.file, room) {
			data := make([]byte, size)
			if _, err := io.ReadFull(in, data); err != nil {
				return err
			}
			kept := v.put(entry{}, data)
			for _, e := range wanted[object] {
				e.Sum, e.Size, e.At = kept.Sum, kept.Size, kept.At
			}
			room, size = room-size, 0
		}
		if _, err := io.CopyN(io.Discard, in, size+1); err != nil {
			return err
		}
	}
	return nil
}

// ends points at both entries of each change.
func ends(lists ...[]change) (entries []*entry) {
	for _, changes := range lists {
		for i := range changes {
			entries = append(entries, &changes[i].From, &changes[i].To)
		}
	}
	return entries
}
