package workcopy

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"errand/core/ops"
	"errand/core/sandbox"
)

const (
	// keptWithRun is how much of a run's ignored files stays for as long as the run does.
	keptWithRun = 10 << 20
	// A folder in which more files than this were written is listed as one.
	listedSingly = 20
)

// ignored lists the files and folders that the tree leaves out on purpose, from the copy's top.
func (l *look) ignored(ctx context.Context) (names []string) {
	found, _ := l.ListIgnored(ctx) // it has just listed the others
	for _, name := range append(found, l.passed...) {
		names = append(names, l.name(name))
	}
	return names
}

func (s Store) smallFiles(c *Copy) string { return filepath.Join(s.Home.Run(c.Run), "ignored") }

func (s Store) largeFiles(c *Copy) string {
	return s.Home.Path("kept", c.TaskID, strconv.FormatInt(c.Run, 10))
}

// written is an entry in a run's list, with its files.
type written struct {
	ops.IgnoredFile
	files []string
}

// keepIgnored lists the ignored files that the run wrote, and saves them from the copy's removal.
func (s *site) keepIgnored(names []string) error {
	var list []written
	all := setOf(names)
	for name := range all {
		if !covers(all, filepath.ToSlash(filepath.Dir(name))) && reachable(s.Path, name) {
			list = append(list, s.writtenIn(name)...)
		}
	}
	slices.SortFunc(list, func(a, b written) int { return cmp.Or(cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Path, b.Path)) })
	replaced := filepath.Dir(s.largeFiles(&s.Copy))
	if s.Idle { // a frequent gate's skips must not take the night's result away
		replaced = s.largeFiles(&s.Copy)
	}
	w := &writer{err: s.Discard(replaced, s.smallFiles(&s.Copy))}
	var total int64
	s.Ignored = nil
	for _, entry := range list {
		folder := s.smallFiles(&s.Copy)
		if total += entry.Bytes; total > keptWithRun {
			folder = s.largeFiles(&s.Copy)
		}
		for _, name := range entry.files {
			w.keep(s.inTree(name), filepath.Join(folder, name))
		}
		entry.Kept = filepath.Join(folder, entry.Path)
		s.Ignored = append(s.Ignored, entry.IgnoredFile)
	}
	if more := len(s.Ignored) - maxListed; more > 0 {
		s.Ignored = s.Ignored[more:]
		s.note("copy.more-ignored", more)
	}
	slices.SortFunc(s.Ignored, func(a, b ops.IgnoredFile) int { return cmp.Compare(a.Path, b.Path) })
	return w.err
}

func (s *site) writtenIn(name string) (singly []written) {
	whole := written{IgnoredFile: ops.IgnoredFile{Path: name + "/"}}
	_ = filepath.WalkDir(s.inTree(name), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink {
			return nil //nolint:nilerr // A folder that the run locked holds nothing that can be kept.
		}
		if info, err := entry.Info(); err == nil && changedAt(info) >= s.Mark {
			file := filepath.ToSlash(strings.TrimPrefix(path, s.Path+string(filepath.Separator)))
			whole.Bytes, whole.files = whole.Bytes+info.Size(), append(whole.files, file)
			singly = append(singly, written{ops.IgnoredFile{Path: file, Bytes: info.Size()}, []string{file}})
		}
		return nil
	})
	if len(singly) > listedSingly {
		return []written{whole}
	}
	return singly
}

// restoreIgnored gives a reply the ignored files that the earlier run wrote.
func (s *site) restoreIgnored(ctx context.Context, earlier *Copy) error {
	brought := setOf(s.Brought)
	for _, folder := range []string{s.smallFiles(earlier), s.largeFiles(earlier)} {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return ctx.Err()
			}
			name, _ := filepath.Rel(folder, path)
			root, rest := s.Path, name
			for i, layer := range s.Layers {
				if strings.HasPrefix(name, layer+"/") {
					root, rest = sandbox.Upper(s.layer(i)), name[len(layer)+1:]
				}
			}
			if to := filepath.Join(root, rest); reachable(root, rest) {
				if s.OwnCode = false; covers(brought, filepath.ToSlash(name)) {
					_ = os.Remove(to) // the checkout's own version, if it has one
				}
				return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o777), (&copier{}).copy(ctx, path, to))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
