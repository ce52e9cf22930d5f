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

// IsTop is true if a folder, named without links, is the top of a checkout.
func IsTop(folder string) bool {
	root, inGit := Root(folder)
	return inGit && root == folder
}

// Unfinished names the command that waits for the user to go on, by what it has left in a checkout's git folder.
func Unfinished(gitDir string) string {
	for _, mark := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_START", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, mark[0])); err == nil {
			return mark[1]
		}
	}
	return ""
}
