package workcopy

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"errand/core/workcopy/disk"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// reachable is true if the way from root to name leads through folders alone, as far as it
// exists. A link that a run planted would lead a write out of the copy.
func reachable(root, name string) bool {
	for dir := filepath.Dir(filepath.FromSlash(name)); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(root, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// readPlain reads a file that a run may have replaced with a link or a pipe, or gives "".
func readPlain(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 16<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// writeJSON puts a file in place, whole or not at all.
func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	w := &writer{err: err}
	if !w.folder(filepath.Dir(path)) {
		return w.err
	}
	return disk.Replace(path, data)
}

// changedAt is when a file was last written, made or moved.
func changedAt(info fs.FileInfo) int64 {
	changed, _ := disk.Identity(info)
	if runtime.GOOS == "windows" { // where that is only when it was made
		return max(changed, info.ModTime().UnixNano())
	}
	return changed
}

// writer makes files, with their folders. The first failure sticks.
type writer struct{ err error }

func (w *writer) folder(path string) bool {
	if w.err == nil {
		w.err = os.MkdirAll(path, 0o777)
	}
	return w.err == nil
}

func (w *writer) file(path, content string) {
	if w.folder(filepath.Dir(path)) {
		w.err = os.WriteFile(path, []byte(content), 0o666)
	}
}

func (w *writer) link(target, path string) {
	if w.folder(filepath.Dir(path)) {
		w.err = os.Symlink(target, path)
	}
}

func (w *writer) move(from, to string) {
	if w.folder(filepath.Dir(to)) {
		w.err = os.Rename(from, to)
	}
}

// keep gives a file a second name, so that the copy stays whole in case closing is cut off.
func (w *writer) keep(from, to string) {
	if target, err := os.Readlink(from); err == nil { // on macOS a hard link would be to its target, which may be a secret
		w.link(target, to)
	} else if w.folder(filepath.Dir(to)) && os.Link(from, to) != nil {
		w.move(from, to)
	}
}

// copy copies what from is or links to, if it is there.
func (w *writer) copy(ctx context.Context, from, to string) {
	if from, err := filepath.EvalSymlinks(from); err == nil && w.folder(filepath.Dir(to)) {
		w.err = (&copier{}).copy(ctx, from, to)
	}
}

// gitFolder makes the least that git takes for a repository.
func (w *writer) gitFolder(dir, head, refs string) {
	w.folder(filepath.Join(dir, "refs"))
	w.folder(filepath.Join(dir, "objects"))
	w.file(filepath.Join(dir, "HEAD"), head+"\n")
	w.file(filepath.Join(dir, "packed-refs"), refs)
}
