package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// seed fills a cache with links to the user's downloads, once in a run. A sandbox keeps a
// write from passing through them.
func (c *caches) seed(t tool, from, to string) error {
	done := private(c.Cache, "run", fmt.Sprintf("seeded-%.4x", sha256.Sum256([]byte(to))))
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	if err := c.makeFolder(to); err != nil {
		return err
	}
	matches := func(expression string) func(string) bool {
		return regexp.MustCompile(cmp.Or(expression, `^$`)).MatchString
	}
	s := seeding{from: from, to: to, whole: matches(t.whole), rewrite: matches(t.rewrite), hidden: c.Hidden}
	return cmp.Or(s.folder(""), os.WriteFile(done, nil, 0o600))
}

type seeding struct {
	from, to       string
	whole, rewrite func(name string) bool
	hidden         []string
}

// folder adds what is missing, and enters only real folders: an agent may have left links.
func (s seeding) folder(name string) error {
	entries, _ := os.ReadDir(filepath.Join(s.from, name)) // what cannot be read is a miss for the tool
	present, _ := os.ReadDir(filepath.Join(s.to, name))
	has := make(map[string]fs.DirEntry, len(present))
	for _, entry := range present {
		has[entry.Name()] = entry
	}
	for _, entry := range entries {
		name := strings.TrimPrefix(name+"/"+entry.Name(), "/")
		from, to, old := filepath.Join(s.from, name), filepath.Join(s.to, name), has[entry.Name()]
		var err error
		switch enter := entry.IsDir() && !s.whole(name); {
		case strings.HasSuffix(name, ".lock"), strings.HasSuffix(name, ".lck"), entry.Name() == "lock", slices.Contains(s.hidden, from):
		case enter && old == nil:
			err = cmp.Or(os.Mkdir(to, 0o700), s.folder(name))
		case enter && old.IsDir():
			err = cmp.Or(os.Chmod(to, 0o700), s.folder(name))
		case entry.Type().IsRegular() && s.rewrite(name):
			if old == nil || newer(entry, old) {
				err = copyFile(from, to)
			}
		case old == nil:
			err = os.Symlink(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func newer(a, b fs.DirEntry) bool {
	infoA, errA := a.Info()
	infoB, errB := b.Info()
	return errA == nil && errB == nil && infoA.ModTime().After(infoB.ModTime())
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return nil // the user's tool has just removed it
	}
	defer source.Close()
	return replaceFile(to, source)
}
