// Package sandbox is one policy of what a run may touch, and its enforcement on each system.
package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// Place is where a run's private copy lies, and what the run sees of it.
type Place struct {
	Root     string   // the top of the copy, as the run sees it; all of it is the run's to change
	View     View     // empty for a copy at a path of its own
	Readable []string // what the copy borrows: readable even inside a hidden folder, and never writable
	Hidden   []string // the user's checkout, so that a stale path into it fails
	Notes    []string // sentences about the copy, for the agent
}

// View is a list of mounts that one process tree sees, each over those before it. It
// confines nothing by itself.
type View []Mount

// Mount shows From at the path At. Without From, At shows an empty folder.
type Mount struct {
	From, At string
	ReadOnly bool
	// Layer makes it copy-on-write: changes go to the folder Upper(Layer), which must exist, as must Work(Layer).
	Layer string
}

// Upper holds what was written through a layer.
func Upper(layer string) string { return filepath.Join(layer, "upper") }

// Work is a layer's scratch folder, for the system's use.
func Work(layer string) string { return filepath.Join(layer, "work") }

// Real gives the place, outside the view, of a path inside it. Layers are not looked through.
func (v View) Real(path string) string {
	for _, m := range slices.Backward(v) {
		if rel, err := filepath.Rel(m.At, path); m.From != "" && m.Layer == "" && err == nil && filepath.IsLocal(rel) {
			return filepath.Join(m.From, rel)
		}
	}
	return path
}

// flags are bubblewrap's.
func (v View) flags() []string {
	flags := []string{"--dev-bind", "/", "/"}
	for _, m := range v {
		switch {
		case m.From == "":
			flags = append(flags, "--tmpfs", m.At)
		case m.Layer != "":
			flags = append(flags, "--overlay-src", m.From, "--overlay", Upper(m.Layer), Work(m.Layer), m.At)
		case m.ReadOnly:
			flags = append(flags, "--ro-bind", m.From, m.At)
		default:
			flags = append(flags, "--bind", m.From, m.At)
		}
	}
	return flags
}

// Resolve follows the links in a path inside the view, since sandboxes compare real paths.
// A path that does not exist is followed as far as it does.
func (v View) Resolve(path string) string {
	target, err := filepath.EvalSymlinks(v.Real(path))
	if parent := filepath.Dir(path); err != nil && parent != path {
		return filepath.Join(v.Resolve(parent), filepath.Base(path))
	} else if err != nil {
		return path
	}
	if v.Real(path) == path {
		return target
	}
	for _, m := range slices.Backward(v) {
		if from := View(nil).Resolve(m.From); m.From != "" && Inside(path, m.At) && Inside(target, from) {
			return filepath.Join(m.At, target[len(from):])
		}
	}
	return target
}

// Existing resolves those of the paths that exist inside the view.
func (v View) Existing(paths ...string) (found []string) {
	for _, path := range paths {
		if _, err := os.Stat(v.Real(path)); err == nil {
			if path = v.Resolve(path); !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	return found
}
