package taskfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// isHidden is true also for an editor's own files.
func isHidden(name string) bool { return strings.IndexAny(name, ".~#") == 0 }

// isWorkspace is true for a folder, given by its path below the inbox, whose files are taken.
func isWorkspace(path string, info fs.FileInfo) bool {
	return info.IsDir() && filepath.Base(path) == path && !isOneOf(path, acceptedDir, rejectedDir)
}

func isTaskFile(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() > 0 && isMarkdown(info.Name())
}

func isMarkdown(name string) bool {
	return isOneOf(extension(name), ".md", ".markdown", ".md.txt", ".mdc")
}

// CheckUnused refuses a folder as the new inbox if that would run or move files in it.
func CheckUnused(dir, present string) error {
	found := firstTaskFile(dir, ".")
	if found == "" || isSameFolder(dir, present) {
		return nil
	}
	return task.Refusal(task.Conflict, message.New("taskfile.folder-in-use", dir, found)).Of("inbox")
}

func isSameFolder(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

func firstTaskFile(dir, folder string) string {
	entries, _ := os.ReadDir(filepath.Join(dir, folder)) // what cannot be read cannot be taken either
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(filepath.Join(dir, path)); {
		case err != nil || isHidden(entry.Name()):
		case isTaskFile(info):
			return path
		case isWorkspace(path, info):
			if found := firstTaskFile(dir, path); found != "" {
				return found
			}
		}
	}
	return ""
}
