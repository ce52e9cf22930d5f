package round

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/sandbox"
	"errand/core/task"
)

const maxGuidanceBytes = 64 << 10

// guidanceNames are the files that any CLI takes a project's instructions from.
func guidanceNames() (names []string) {
	for _, adapter := range builtin.All {
		for _, name := range adapter.Traits().Guidance {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// guidance gives the folder's instructions for agents where the CLI will not read them
// itself. Told to ignore the folder's hooks, each CLI ignores these files too.
func guidance(req *agent.Request) string {
	folders, view := req.Ancestry(), req.View
	root, err := os.OpenRoot(view.Real(folders[0])) // so that a link cannot lead to a file outside
	if err != nil {
		return ""
	}
	defer root.Close()
	type file struct{ Path, Text string }
	var files []file
	for _, folder := range folders {
		for _, name := range guidanceNames() {
			if strings.HasSuffix(name, "/") {
				continue
			}
			path := filepath.Join(folder, name)
			text := readInside(root, view.Real(path))
			if text == "" || req.Mode(view.Resolve(path)) == sandbox.Hide || slices.ContainsFunc(files, func(f file) bool { return f.Text == text }) {
				continue
			}
			if req.Trust && slices.Contains(req.Traits().Guidance, name) {
				return ""
			}
			files = append(files, file{path, text})
		}
	}
	for _, name := range guidanceNames() {
		if !strings.HasSuffix(name, "/") || req.Trust && slices.Contains(req.Traits().Guidance, name) {
			continue
		}
		room := maxGuidanceBytes
		for _, rule := range req.ProjectFiles(name, ".md") {
			// One that is kept for certain paths, or does not fit, is for the agent to read when it applies.
			text := strings.TrimSpace(string(rule.Data))
			if fields, _ := agent.SplitFrontMatter(rule.Data); fields["paths"] != nil {
				text = "Read this file before you work on any of these paths: " + agent.Head(agent.Encode(fields["paths"]), agent.MaxDetailBytes)
			} else if len(text) > room {
				text = "Read this file before you begin."
			}
			files, room = append(files, file{rule.Path, text}), room-len(text)
		}
	}
	if len(files) == 0 {
		return ""
	}
	return render("guidance", files)
}

// readInside gives the start of a plain file below root, or nothing.
func readInside(root *os.Root, path string) string {
	name, _ := filepath.Rel(root.Name(), path)
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := root.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxGuidanceBytes+1))
	return strings.TrimSpace(strings.TrimPrefix(agent.Head(string(data), maxGuidanceBytes), "\uFEFF"))
}

// skills lists those of the project's that the CLI passes over in a folder that is not trusted.
func skills(req *agent.Request) string {
	if req.Trust {
		return ""
	}
	type skill struct{ Name, Description, Path string }
	var list []skill
	for _, below := range req.Traits().Skills {
		for _, file := range req.ProjectFiles(below, "SKILL.md") {
			fields, _ := agent.SplitFrontMatter(file.Data)
			name, _ := fields["name"].(string)
			description, _ := fields["description"].(string)
			list = append(list, skill{task.OneLine(agent.Head(cmp.Or(name, filepath.Dir(file.Name)), 100)), task.OneLine(agent.Head(description, 1024)), file.Path})
		}
	}
	if len(list) == 0 {
		return ""
	}
	return render("skills", list)
}
