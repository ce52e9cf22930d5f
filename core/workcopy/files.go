package workcopy

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"errand/core/workcopy/disk"

	"golang.org/x/sync/errgroup"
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

// copier copies trees with their modes and times. It follows no link, and replaces nothing.
type copier struct {
	saw    func(to string) // each file, before it is copied
	relink func(from, target string) string
	missed func(from string) // what cannot be read; without it, that is an error
}

const copyWorkers = 8

func (c *copier) copy(ctx context.Context, from, to string) error {
	files, ctx := errgroup.WithContext(ctx)
	files.SetLimit(copyWorkers)
	walkErr := filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return c.excuse(path, err)
		}
		target := to + strings.TrimPrefix(path, from)
		switch {
		case entry.IsDir():
			if err = os.Mkdir(target, 0o777); errors.Is(err, fs.ErrExist) {
				if info, err := os.Lstat(target); err != nil || !info.IsDir() {
					return filepath.SkipDir
				}
			}
		case entry.Type() == fs.ModeSymlink:
			var link string
			if link, err = os.Readlink(path); err == nil && c.relink != nil {
				link = c.relink(path, link)
			}
			if err == nil {
				err = os.Symlink(link, target)
			}
		case entry.Type().IsRegular():
			if c.saw != nil {
				c.saw(target)
			}
			files.Go(func() error { return c.excuse(path, copyFile(path, target)) })
		}
		return c.excuse(path, err)
	})
	if err := files.Wait(); err != nil {
		return err
	}
	return walkErr
}

// excuse passes over a file that is there already, or that the user has just removed.
func (c *copier) excuse(path string, err error) error {
	if errors.Is(err, fs.ErrPermission) && c.missed != nil {
		c.missed(path)
	} else if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// copyBytes shares blocks where the file system can: io.Copy asks Linux for that.
func copyBytes(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	// Build tools go by these times: output must stay older than the files just checked out.
	return errors.Join(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// size is how much a file or folder holds.
type size struct{ files, bytes int64 }

func (s size) plus(other size) size { return size{s.files + other.files, s.bytes + other.bytes} }

func (s size) within(limit size) bool { return s.files <= limit.files && s.bytes <= limit.bytes }

// measure stops counting once it is past the limit.
func measure(ctx context.Context, path string, limit size) (sum size) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read counts for nothing.
		}
		if sum.files++; entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				sum.bytes += info.Size()
			}
		}
		if !sum.within(limit) || ctx.Err() != nil {
			return filepath.SkipAll
		}
		return nil
	})
	return sum
}

// Discard moves folders out of the way at once. Sweep deletes them.
func (s Store) Discard(paths ...string) error {
	w := &writer{}
	for _, path := range paths {
		if exists(path) {
			w.move(path, s.Home.Path("trash", rand.Text()))
		}
	}
	return w.err
}
