// Package sandbox is one policy of what a run may touch, and its enforcement on each system.
package sandbox

import (
	"io/fs"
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
		flags = append(flags, m.flags()...)
	}
	return flags
}

func (m Mount) flags() []string {
	switch {
	case m.From == "":
		return []string{"--tmpfs", m.At}
	case m.Layer != "":
		return []string{"--overlay-src", m.From, "--overlay", Upper(m.Layer), Work(m.Layer), m.At}
	case m.ReadOnly:
		return []string{"--ro-bind", m.From, m.At}
	default:
		return []string{"--bind", m.From, m.At}
	}
}

// Resolve follows the links in a path inside the view, since sandboxes compare real paths.
// A path that does not exist is followed as far as it does.
func (v View) Resolve(path string) string {
	if path == "" {
		return ""
	}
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

// ReadFile gives a plain file inside the view, or nothing. A run may have left a pipe in its place.
func (v View) ReadFile(path string) []byte {
	if info, err := os.Stat(v.Real(path)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(v.Real(path))
	return data
}

// Glob gives the paths below a folder of the view that match a pattern.
func (v View) Glob(folder, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(v.Real(folder)), pattern)
	for i, name := range found {
		found[i] = filepath.Join(folder, name)
	}
	return found
}

// stat also looks at what lies under a layer.
func (v View) stat(path string) (fs.FileInfo, error) {
	for _, m := range v {
		if m.Layer != "" && Inside(path, m.At) {
			if info, err := os.Stat(filepath.Join(m.From, path[len(m.At):])); err == nil {
				return info, nil
			}
		}
	}
	return os.Stat(v.Real(path))
}
