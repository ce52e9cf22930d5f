package repo

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"errand/core/workcopy/git"
)

// Size is what a change touches.
type Size struct {
	Paths   []string `json:"paths"` // a renamed file has two
	Files   int      `json:"files"`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
}

// Measure counts a change's files and lines.
func (r *Repo) Measure(ctx context.Context, w Work) (size Size, err error) {
	list, err := r.List(ctx, "diff-tree", "-r", "-z", "--numstat", "--find-renames", "--ignore-submodules=none", w.From, w.Tip)
	for len(list) > 0 {
		counts := strings.SplitN(list[0], "\t", 3)
		if list = list[1:]; counts[2] != "" {
			size.Paths = append(size.Paths, counts[2])
		} else {
			size.Paths, list = append(size.Paths, list[:2]...), list[2:]
		}
		added, _ := strconv.Atoi(counts[0]) // a dash for a binary file
		removed, _ := strconv.Atoi(counts[1])
		size.Files, size.Added, size.Removed = size.Files+1, size.Added+added, size.Removed+removed
	}
	return size, err
}

// Paths lists the files that differ between two commits or trees.
func (r *Repo) Paths(ctx context.Context, from, to string) ([]string, error) {
	changes, err := r.Changes(ctx, from, to)
	return slices.Sorted(maps.Keys(changes)), err
}

// Fingerprint is the same for two changes that add and remove the same lines, wherever those lie.
func (r *Repo) Fingerprint(ctx context.Context, w Work) (string, error) {
	files, err := r.lines(ctx, w.From, w.Tip)
	sum := sha256.New()
	for _, file := range files {
		sum.Write([]byte(file.OldName + "\x00" + file.NewName + "\x00" + file.NewMode.String() + "\x00"))
		if file.IsBinary {
			sum.Write([]byte(file.NewOIDPrefix))
		}
		for _, part := range file.TextFragments {
			for _, line := range part.Lines {
				sum.Write([]byte(line.String()))
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

func (r *Repo) lines(ctx context.Context, from, to string) ([]*gitdiff.File, error) {
	var patch strings.Builder
	if _, err := r.Stream(ctx, nil, &patch, "diff-tree", "-r", "--patch", "--unified=0", "--full-index", "--no-ext-diff", "--no-textconv", "--find-renames", from, to); err != nil {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch.String()))
	return files, err
}

// Dropped counts, by file, the lines that the base gained since old and that w takes out again.
func (r *Repo) Dropped(ctx context.Context, old string, w Work) (map[string]int, error) {
	gained, err := r.lines(ctx, old, w.From)
	if err != nil {
		return nil, err
	}
	own, err := r.lines(ctx, w.From, w.Tip)
	dropped := map[string]int{}
	for _, theirs := range gained {
		i := slices.IndexFunc(own, func(file *gitdiff.File) bool { return file.OldName == theirs.NewName })
		if i < 0 || theirs.IsDelete {
			continue
		}
		net := balance(own[i])
		for line, added := range balance(theirs) {
			if lost := min(added, -net[line]); lost > 0 {
				dropped[theirs.NewName] += lost
			}
		}
		if theirs.IsBinary {
			dropped[theirs.NewName] = 1
		}
	}
	return dropped, err
}

// balance says how many more times a file has each line afterwards. Indentation does not count.
func balance(file *gitdiff.File) map[string]int {
	net := map[string]int{}
	for _, part := range file.TextFragments {
		for _, line := range part.Lines {
			if text := strings.TrimSpace(line.Line); text != "" && line.Op == gitdiff.OpAdd {
				net[text]++
			} else if text != "" && line.Op == gitdiff.OpDelete {
				net[text]--
			}
		}
	}
	return net
}

// Messages gives those of the commits that a run itself made for a change, oldest first.
func (r *Repo) Messages(ctx context.Context, w Work) (texts []string) {
	list, _ := r.List(ctx, "log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--max-count=50", "--format=%ce %B", w.Tip, "--not", w.From, "--") // they are only a help
	for _, entry := range list {
		if email, text, _ := strings.Cut(entry, " "); email != git.OwnEmail && strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

// Subjects gives those of the last few commits that lead to one.
func (r *Repo) Subjects(ctx context.Context, commit string) []string {
	list, _ := r.List(ctx, "log", "-z", "--no-merges", "--no-show-signature", "--max-count=20", "--format=%s", commit, "--") // they are only a help
	return list
}
