package sandbox

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// maxMasks bounds the entries of one folder that are named one by one, since each is a rule for a CLI.
const maxMasks = 200

// around gives a folder less what is kept in it, as its other entries.
func around(path string, kept []string) (masks []string) {
	switch {
	case slices.Contains(kept, path):
		return nil
	case !slices.ContainsFunc(kept, func(k string) bool { return Inside(k, path) }):
		return []string{path}
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries[:min(len(entries), maxMasks)] {
		if entry.Type()&fs.ModeSymlink == 0 { // a rule would hold for its target
			masks = append(masks, around(filepath.Join(path, entry.Name()), kept)...)
		}
	}
	return masks
}

// Masks says what is hidden to a CLI's file tools, whose rules have no exceptions.
func (p Policy) Masks() (masks []string) {
	kept := slices.Concat(p.Having(Read), p.Having(Write))
	for _, path := range p.Having(Hide) {
		for _, mask := range around(path, kept) {
			// File tools keep to the run's folders, so other tasks' need no rule each.
			if mask == path || filepath.Dir(mask) == path || Inside(path, p.Folder) || Inside(path, p.Paths...) {
				masks = append(masks, mask)
			}
		}
	}
	return masks
}

// Flatten is for a sandbox that cannot make a part of a hidden folder readable.
// Errand's home is then left out of the view where there can be one, since its files come and go.
func (s *Sandbox) Flatten(ctx context.Context) {
	readable, home := s.Having(Read), s.View.Resolve(string(s.grounds.Home))
	var hidden []string
	for _, folder := range s.Having(Hide) {
		inside := func(path string) bool { return Inside(path, folder) }
		if _, lack := Nester(ctx, s.OuterEnv()); folder != home || runtime.GOOS != "linux" || lack != nil || !slices.ContainsFunc(readable, inside) {
			hidden = append(hidden, around(folder, slices.DeleteFunc(slices.Clone(readable), func(path string) bool { return !inside(path) || s.Mode(filepath.Dir(path)) != Hide }))...)
			continue
		}
		view := View{{At: home}}
		for _, rule := range s.Rules() {
			if _, err := os.Stat(rule.Path); err == nil && rule.Mode != Hide && inside(rule.Path) && s.Mode(filepath.Dir(rule.Path)) == Hide {
				view = append(view, Mount{From: rule.Path, At: rule.Path})
			}
		}
		s.View = append(view, s.View...)
	}
	s.Hidden = hidden
}
