package workcopy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"errand/core/host"
	"errand/core/message"
	"errand/core/sandbox"
)

// mount sets the copy up at the checkout's own path, with a layer over each large ignored
// folder, if the system allows. It gives what remains to be copied.
func (s *site) mount(ctx context.Context) (rest []string, err error) {
	for _, name := range s.Brought {
		theirs := filepath.Join(s.Repo, name)
		if info, err := os.Lstat(theirs); err == nil && info.IsDir() && len(s.Layers) < maxLayers && !exists(s.inTree(name)) && !measure(ctx, theirs, smallFolder).within(smallFolder) {
			s.Layers = append(s.Layers, name)
		} else {
			rest = append(rest, name)
		}
	}
	w := &writer{}
	for i, name := range s.Layers {
		w.folder(s.inTree(name))
		w.folder(sandbox.Upper(s.layer(i)))
		w.folder(sandbox.Work(s.layer(i)))
	}
	if w.err != nil {
		return nil, w.err
	}
	if s.view().Try(ctx, s.Env) != nil {
		s.Layers = nil
		return s.Brought, ctx.Err()
	}
	if s.Mounted = true; len(s.Layers) > 0 {
		s.Advice = append(s.Advice, "These folders are mount points, so they can be changed and emptied, but not removed or renamed: "+message.Some(s.Layers).String()+".")
	}
	return rest, nil
}

func (s *site) view() sandbox.View {
	view := sandbox.View{{At: s.path("borrowed")}}
	for _, p := range s.Parts {
		for name, theirs := range map[string]string{"objects": p.Objects, "lfs": p.LFS} {
			if exists(theirs) {
				view = append(view, sandbox.Mount{From: theirs, At: filepath.Join(s.borrowed(&p), name), ReadOnly: true})
			}
		}
	}
	view = append(view, sandbox.Mount{From: s.Path, At: s.Repo})
	for i, name := range s.Layers {
		theirs := filepath.Join(s.Repo, name)
		if !s.hasMountPoint(name) {
			continue // the run has moved the folder above it
		}
		if info, err := os.Stat(theirs); err != nil || !info.IsDir() { // the user is installing afresh
			view = append(view, sandbox.Mount{From: sandbox.Upper(s.layer(i)), At: theirs})
		} else {
			view = append(view, sandbox.Mount{From: theirs, At: theirs, Layer: s.layer(i)})
		}
	}
	return view
}

func (s *site) hasMountPoint(name string) bool {
	info, err := os.Lstat(s.inTree(name))
	return err == nil && info.IsDir() && reachable(s.Path, name)
}

// Place says where the next round finds an open copy.
func (s Store) Place(c *Copy) (sandbox.Place, error) {
	defer lock(c.Path)()
	at, found := s.open(c)
	if !found || !exists(c.Path) {
		return sandbox.Place{}, message.Error("copy.removed-from", c.Path)
	} else if !reachable(c.Path, filepath.Join(c.Inside, "x")) {
		return sandbox.Place{}, message.Error("copy.folder-replaced")
	}
	place := sandbox.Place{Root: c.top(), Readable: []string{at.path("borrowed")}}
	place.Notes = slices.Concat([]string{fmt.Sprintf(
		"This is a private copy of the user's repository, on the branch %s. When you end, what you committed there and what lies in the folder become that branch. Leave no work in a stash, on another branch, in a submodule or in a nested repository.",
		c.Branch)}, at.Advice)
	if c.Mounted {
		place.View = at.view()
		return place, nil
	}
	for _, p := range at.Parts {
		place.Readable = append(place.Readable, p.Objects, p.LFS)
	}
	// A checkout that is the user's home also holds their tools.
	if !at.holdsUsersHome() && !host.Inside(string(s.Home), c.Repo) {
		place.Hidden = []string{c.Repo}
	}
	return place, nil
}

// liftLayers moves what the run wrote through each layer into the copy's own folder, where
// git and the user see it without a mount.
func (s *site) liftLayers() error {
	w := &writer{}
	for i, name := range s.Layers {
		if upper := sandbox.Upper(s.layer(i)); exists(upper) && reachable(s.Path, name) && (os.Remove(s.inTree(name)) == nil || !exists(s.inTree(name))) {
			w.move(upper, s.inTree(name))
		}
	}
	return w.err
}

// lowerLayers undoes liftLayers.
func (s *site) lowerLayers() error {
	w := &writer{}
	for i, name := range s.Layers {
		if upper := sandbox.Upper(s.layer(i)); !exists(upper) && s.hasMountPoint(name) {
			w.move(s.inTree(name), upper)
			w.folder(s.inTree(name))
		}
	}
	return w.err
}
