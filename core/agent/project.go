package agent

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"errand/core/sandbox"
)

// Bounds on what is read of a project's files for agents.
const (
	maxProjectFiles = 500
	maxProjectBytes = 256 << 10
	maxProjectDepth = 4
)

// ProjectFile is one of a project's files for agents. A run may have written it.
type ProjectFile struct {
	Path string // as the run sees it
	Name string // below the folder that was searched, with slashes
	Data []byte
}

// ReadProject gives a plain file of the checkout's. A link that leads out of that, or to what the
// run may not read, gives nothing.
func (r Request) ReadProject(path string) []byte {
	path = r.View.Resolve(path)
	if info, err := os.Stat(r.View.Real(path)); err != nil || info.Size() > maxProjectBytes || !r.inProject(path) {
		return nil
	}
	return bytes.TrimPrefix(r.View.ReadFile(path), []byte("\uFEFF"))
}

func (r Request) inProject(path string) bool {
	return sandbox.Inside(path, r.Ancestry()[0]) && r.Mode(path) != sandbox.Hide
}

// ProjectFolders are the working folder and those above it in its checkout, nearest first. In the
// user's home a CLI's folder is their own, and no project's.
func (r Request) ProjectFolders() []string {
	folders := slices.DeleteFunc(r.Ancestry(), func(folder string) bool { return folder == r.UserHome })
	slices.Reverse(folders)
	return folders
}

// ProjectFiles gives the files with an ending, below a CLI's folder of commands, say. Of two with
// one name it gives the nearer.
func (r Request) ProjectFiles(below, ending string) (files []ProjectFile) {
	seen, looks := map[string]bool{}, 0
	var search func(folder, prefix string)
	search = func(folder, prefix string) {
		if looks++; looks > 4*maxProjectFiles || strings.Count(prefix, "/") > maxProjectDepth || !r.inProject(r.View.Resolve(folder)) {
			return
		}
		entries, _ := os.ReadDir(r.View.Real(folder)) // most projects have no such folder
		for _, entry := range entries {
			path, name := filepath.Join(folder, entry.Name()), prefix+entry.Name()
			if !strings.HasSuffix(name, ending) {
				if entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && entry.Name() != "node_modules" {
					search(path, name+"/")
				}
			} else if data := r.ReadProject(path); len(data) > 0 && !seen[name] && len(files) < maxProjectFiles {
				seen[name], files = true, append(files, ProjectFile{path, name, data})
			}
		}
	}
	for _, folder := range r.ProjectFolders() {
		search(filepath.Join(folder, below), "")
	}
	return files
}

// SplitFrontMatter takes a Markdown file apart. Each field is read by itself, and as text if it
// is no YAML: the CLIs forgive that, and so many files need it.
func SplitFrontMatter(data []byte) (fields Object, body string) {
	fields, body = Object{}, strings.ReplaceAll(string(data), "\r\n", "\n")
	first, rest, _ := strings.Cut(body, "\n")
	head, after, closed := strings.Cut("\n"+rest, "\n---")
	if strings.TrimSpace(first) != "---" || !closed {
		return fields, body
	}
	var entries []string
	for line := range strings.Lines(head) {
		if last := len(entries) - 1; last >= 0 && strings.ContainsAny(line[:1], " \t\n-") {
			entries[last] += line
		} else {
			entries = append(entries, line)
		}
	}
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, ":")
		var parsed Object
		if fields[name] = strings.TrimSpace(text); yaml.Unmarshal([]byte(entry), &parsed) == nil && parsed[name] != nil {
			fields[name] = parsed[name]
		}
	}
	_, body, _ = strings.Cut(after, "\n")
	return fields, body
}
