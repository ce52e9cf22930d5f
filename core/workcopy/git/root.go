package git

import (
	"os"
	"path/filepath"
)

// Root gives the real top of the git checkout that holds a folder, or else the real folder.
func Root(folder string) (root string, inGit bool) {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	for dir := folder; ; dir = filepath.Dir(dir) {
		// A sandbox may leave an empty .git folder behind, which is no repository.
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			if _, err := os.Stat(filepath.Join(dir, ".git", "HEAD")); err == nil || !info.IsDir() {
				return dir, true
			}
		}
		if dir == filepath.Dir(dir) {
			return folder, false
		}
	}
}
