package round

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// Bounds on the look for a round's changes.
const (
	changesPatience = 3 * time.Second
	maxDigestBytes  = 1 << 20
)

// byproducts are the names and endings of what merely trying things leaves behind.
var byproducts = []string{"node_modules", "__pycache__", "target", "venv", "tmp", "log", "logs", "coverage", ".log", ".pid", ".pyc", ".out"}

// changesSince is a digest of the files in a folder that were written after a time, or "" if there
// are none. It tells a blocked agent that is getting somewhere from one that is not.
func changesSince(folder string, since time.Time) string {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return ""
	}
	defer root.Close()
	digest, found, until := sha256.New(), false, time.Now().Add(changesPatience)
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error { // what cannot be read shows no change
		base := path.Base(name)
		skip := name != "." && (strings.HasPrefix(base, ".") && base != ".github" || slices.Contains(byproducts, base) || slices.Contains(byproducts, path.Ext(base)))
		switch {
		case entry == nil || time.Now().After(until):
			return fs.SkipAll
		case skip && entry.IsDir():
			return fs.SkipDir
		case skip || !entry.Type().IsRegular():
			return nil
		}
		if info, err := entry.Info(); err == nil && !info.ModTime().Before(since) {
			found = true
			_, _ = io.WriteString(digest, name+"\x00")
			if file, err := root.Open(name); err == nil {
				_, _ = io.CopyN(digest, file, maxDigestBytes)
				_ = file.Close()
			}
		}
		return nil
	})
	if !found {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}
