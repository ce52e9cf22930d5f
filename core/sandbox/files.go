package sandbox

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// readSmall gives a plain file of up to 1 MiB, or nothing. A run may have left a pipe in its place.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// replaceFile never writes through a link that lies at path.
func replaceFile(path string, content io.Reader) error {
	_ = RemoveTree(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}

// RemoveTree also removes the folders that Go and overlays make read-only.
func RemoveTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
