package workcopy

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/workcopy/git"
)

// Merge is a newer base that has been merged into a reply's files, and not yet committed.
type Merge struct {
	Base      string   `json:"base"` // by name
	Commit    string   `json:"commit"`
	Tree      string   `json:"tree"` // with conflict markers
	Conflicts []string `json:"conflicts,omitempty"`
}

// beginMerge leaves the clone as git merge would, so that the run's git shows the conflicts.
func (s *site) beginMerge(ctx context.Context, top *part, stages []string) error {
	m := s.Merging
	if m == nil {
		return nil
	}
	w := &writer{}
	w.file(s.inTree(".git/MERGE_HEAD"), m.Commit+"\n")
	w.file(s.inTree(".git/MERGE_MSG"), "Merge "+m.Base+"\n")
	if w.err != nil || len(stages) == 0 {
		return w.err
	}
	var entries strings.Builder
	for _, name := range m.Conflicts {
		entries.WriteString("0 " + strings.Repeat("0", len(m.Commit)) + "\t" + name + "\x00")
	}
	entries.WriteString(strings.Join(stages, "\x00") + "\x00")
	_, err := s.trusted(top).WithEnv("GIT_INDEX_FILE="+filepath.Join(s.Path, ".git", "index")).Feed(ctx, entries.String(), "update-index", "-z", "--index-info")
	return err
}

// unresolved lists the merge's conflicts that still have a marker, or that the run never touched.
// A name that both sides renamed away has no file to touch.
func (l *look) unresolved(ctx context.Context) (names []string) {
	m := l.Merging
	if m == nil || len(m.Conflicts) == 0 {
		return nil
	}
	touched, _ := l.Changes(ctx, m.Tree, l.tree) // without an answer they all count as untouched
	marked := l.AddedMarkers(ctx, m.Conflicts, git.AnyMarker, l.tree, l.Start, m.Commit)
	for _, name := range m.Conflicts {
		if _, changed := touched[name]; slices.Contains(marked, name) || !changed && slices.Contains(l.unmerged, name) && l.has(name) {
			names = append(names, name)
		}
	}
	return names
}
