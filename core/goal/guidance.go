package goal

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

const maxGuidanceBytes = 64 << 10

// guidance gives the folder's CLAUDE.md and AGENTS.md where the CLI will not read them
// itself. Told to ignore the folder's hooks, each CLI ignores these files too.
func guidance(req *agent.Request, view sandbox.View) string {
	folders := req.Ancestry()
	root, err := os.OpenRoot(view.Real(folders[0])) // so that a link cannot lead to a file outside
	if err != nil {
		return ""
	}
	defer root.Close()
	type file struct{ Path, Text string }
	var files []file
	for _, folder := range folders {
		for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"} {
			path := filepath.Join(folder, name)
			text := readInside(root, view.Real(path))
			if text == "" || req.Mode(view.Resolve(path)) == sandbox.Hide || slices.ContainsFunc(files, func(f file) bool { return f.Text == text }) {
				continue
			}
			if req.Trust && req.Adapter != agent.Gemini && (req.Adapter != agent.Codex || name == "AGENTS.md") {
				return ""
			}
			files = append(files, file{path, text})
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

// refusePlugins keeps OpenCode out of a folder that has plugins of its own, unless that is
// trusted: version 1.19 runs them whatever it is told.
func refusePlugins(a sandbox.Policy, view sandbox.View) error {
	for _, folder := range a.Ancestry() {
		if a.Trust || folder == a.UserHome {
			continue
		}
		found, _ := fs.Glob(os.DirFS(view.Real(folder)), ".opencode/plugin*/*")
		for _, name := range []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"} {
			if config, _ := os.ReadFile(view.Real(filepath.Join(folder, name))); strings.Contains(string(config), `"plugin`) {
				found = append(found, name)
			}
		}
		if len(found) > 0 {
			return fmt.Errorf("OpenCode would run the folder's own plugins (%s), and cannot be told not to; set trust-folder or use another agent",
				filepath.Join(folder, found[0]))
		}
	}
	return nil
}
