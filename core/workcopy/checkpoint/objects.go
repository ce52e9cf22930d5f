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

// staged gives the way from a commit to the index.
func (g userGit) staged(ctx context.Context, commit string) ([]change, error) {
	changes, err := g.differences(ctx, []string{"diff-index", "--cached", "--ita-invisible-in-index"}, commit)
	if err != nil || !slices.ContainsFunc(changes, func(c change) bool { return c.To.Kind == closed }) {
		return changes, err
	}
	index, _, err := g.index(ctx) // for the sides of the conflicts
	for i, c := range changes {
		changes[i].To = index[c.Path]
	}
	return changes, err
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
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(f) == 5 {
			c := change{pair[1], gitEntry(f[0], f[2]), gitEntry(f[1], f[3])}
			if f[4] == "U" {
				c.To = entry{Kind: closed}
			}
			changes = append(changes, c)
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
	return g.Read(ctx, strings.NewReader(names.String()), func(in *bufio.Reader) error { return holdBatch(in, v, wanted) }, "cat-file", "--batch")
}

// holdBatch reads git's answer for each of the wanted objects.
func holdBatch(in *bufio.Reader, v *vault, wanted map[string][]*entry) error {
	room := limits.checkout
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

// index lists an index's entries, and the flags of those that have one.
func (g userGit) index(ctx context.Context) (entries map[string]entry, flags map[string]byte, err error) {
	items, err := g.List(ctx, "ls-files", "-z", "--stage", "-v")
	entries, flags = make(map[string]entry, len(items)), map[string]byte{}
	for _, item := range items {
		facts, name, _ := strings.Cut(item, "\t")
		if f := strings.Fields(facts); len(f) != 4 || f[3] != "0" {
			entries[name] = entry{Kind: closed, Object: entries[name].Object + facts[2:] + "\n"}
		} else if entries[name] = gitEntry(f[1], f[2]); f[0] != "H" {
			flags[name] = f[0][0]
		}
	}
	return entries, flags, err
}

// missing gives those of some objects that the repository no longer has.
func (g userGit) missing(ctx context.Context, objects []string) (map[string]bool, error) {
	if len(objects) == 0 {
		return nil, nil
	}
	answers, err := g.Feed(ctx, strings.Join(objects, "\n")+"\n", "cat-file", "--batch-check")
	gone := map[string]bool{}
	for answer := range strings.SplitSeq(answers, "\n") {
		if object, is := strings.CutSuffix(answer, " missing"); is {
			gone[object] = true
		}
	}
	return gone, err
}

func (g userGit) stillThere(ctx context.Context, refs []ref) ([]ref, error) {
	var objects []string
	for _, r := range refs {
		objects = append(objects, r.Object)
	}
	gone, err := g.missing(ctx, objects)
	return slices.DeleteFunc(refs, func(r ref) bool { return gone[r.Object] }), err
}
