package workcopy

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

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
