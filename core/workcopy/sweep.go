package workcopy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"errand/core/sandbox"
)

const (
	// keptFor is how long a task's cache, and its large ignored files, last without a run.
	keptFor      = 30 * 24 * time.Hour
	cacheLimit   = 5 << 30 // for one task
	cachesLimit  = 20 << 30
	unfinishedAt = 24 * time.Hour // a preparation this old was cut off
)

func (s Store) list(folder string) []fs.DirEntry {
	entries, _ := os.ReadDir(s.Home.Path(folder)) // no folder, nothing in it
	return entries
}

// Unclosed lists the copies that have yet to be closed or released, as a kept one has once the
// user has deleted its folder.
func (s Store) Unclosed() (copies []Copy) {
	for _, entry := range s.list("copies") {
		c := &Copy{Path: s.Home.Path("worktrees", entry.Name())}
		b, found := s.readBooks(c)
		switch info, err := entry.Info(); {
		case found && b.Trial:
		case found && (b.State != Kept || !exists(b.Path)):
			copies = append(copies, b.Copy)
		case !found && err == nil && time.Since(info.ModTime()) > unfinishedAt && !exists(c.Path+".base") && !exists(s.side(c, booksFile)):
			_ = s.Discard(c.Path, s.side(c))
		}
	}
	return copies
}

// Forget removes what is kept for a run that has been deleted. Its branch stays, and so does a
// folder with work that the branch lacks.
func (s Store) Forget(ctx context.Context, c *Copy) error {
	if c.State == "" {
		s.retireWorktree(ctx, c)
		return nil
	}
	err := s.Discard(s.largeFiles(c))
	_ = os.Remove(filepath.Dir(s.largeFiles(c))) // only if it is empty
	return err
}

// Discard moves folders out of the way at once. EmptyTrash deletes them.
func (s Store) Discard(paths ...string) error {
	w := &writer{}
	for _, path := range paths {
		if exists(path) {
			w.move(path, s.Home.Path("trash", rand.Text()))
		}
	}
	return w.err
}

// EmptyTrash deletes what has been discarded.
func (s Store) EmptyTrash(ctx context.Context) (err error) {
	for _, entry := range s.list("trash") {
		if ctx.Err() == nil {
			err = errors.Join(err, sandbox.RemoveTree(s.Home.Path("trash", entry.Name())))
		}
	}
	return err
}

var unlimited = size{math.MaxInt64, math.MaxInt64}

// Trim discards the caches and large files that are past their age, and caches past their size,
// longest unused first. It takes a cache through claim, which says false if that is in use.
func (s Store) Trim(ctx context.Context, claim func(cache string, discard func()) bool) {
	for _, entry := range s.list("kept") {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = s.Discard(s.Home.Path("kept", entry.Name())) // it is tried again
		}
	}
	type cache struct {
		path string
		used time.Time
	}
	var caches []cache
	for _, entry := range s.list("cache") {
		if info, err := entry.Info(); err == nil {
			caches = append(caches, cache{s.Home.Path("cache", entry.Name()), info.ModTime()})
		}
	}
	slices.SortFunc(caches, func(a, b cache) int { return cmp.Compare(b.used.UnixNano(), a.used.UnixNano()) })
	var total int64
	for _, c := range caches {
		bytes := measure(ctx, c.path, unlimited).bytes
		over := bytes > cacheLimit || total+bytes > cachesLimit || time.Since(c.used) > keptFor || strings.HasPrefix(filepath.Base(c.path), ".deleted-")
		if !over || !claim(c.path, func() { _ = s.Discard(c.path) }) {
			total += bytes
		}
	}
}

// DiskUse adds up the files below one of the home's folders.
func (s Store) DiskUse(ctx context.Context, folder string) int64 {
	return measure(ctx, s.Home.Path(folder), unlimited).bytes
}

// KeptFolders lists the folders that hold work which is on no branch.
func (s Store) KeptFolders() (paths []string) {
	for _, entry := range s.list("copies") {
		if b, found := s.readBooks(&Copy{Path: entry.Name()}); found && b.State == Kept && exists(b.Path) {
			paths = append(paths, b.Path)
		}
	}
	return paths
}
