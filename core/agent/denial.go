package agent

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"errand/core/sandbox"
	"errand/core/task"
)

// refused records a tool call that the CLI would not make, with what would permit it.
func (r *Reader) refused(c call) {
	d := task.Denial{Tool: c.tool, Detail: c.text}
	switch name := strings.ToLower(c.tool); {
	case slices.Contains([]string{"webfetch", "websearch", "web_fetch", "google_web_search", "codesearch"}, name):
		if !r.access.Network {
			d.Allow = task.AllowNetwork
		}
	case c.command != "":
		d.Allow = allowCommand(c.command)
	case strings.HasPrefix(name, "mcp_") || c.path == "" && name != "bash":
		d.Allow = "tool:" + c.tool
	case slices.Contains([]string{"glob", "grep", "list", "list_directory", "grep_search"}, name):
		d.Detail, d.Allow = c.path, r.allowFolder(c.path)
	case c.path != "":
		d.Allow = r.allowFolder(filepath.Dir(c.path))
	}
	r.deny(d)
}

// allowCommand permits the whole command and no shorter prefix of it. A line that needs a
// shell has no such entry.
func allowCommand(command string) string {
	command = strings.TrimSpace(command)
	if _, err := task.SplitWords(command); err != nil || len(command) > 200 || strings.ContainsAny(command, "*()\n") {
		return ""
	}
	return "command:" + command
}

// allowFolder offers a folder, unless that is too wide or would change nothing.
func (r *Reader) allowFolder(folder string) string {
	a := r.access
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(a.Folder, folder)
	}
	if folder == filepath.Dir(folder) || strings.Contains(filepath.ToSlash(folder)+"/", "/.git/") ||
		sandbox.Inside(a.UserHome, folder) || sandbox.Inside(folder, slices.Concat(a.Hidden, a.Frozen, a.Writable())...) ||
		slices.ContainsFunc(a.Hidden, func(path string) bool { return filepath.Dir(path) == folder }) ||
		r.adapter == Gemini && a.Level == task.ReadOnly {
		return ""
	}
	return "path:" + folder
}

func (r *Reader) deny(d task.Denial) {
	d.Detail = Head(d.Detail, maxDetailBytes)
	if slices.Contains(r.Denials, d) {
		return
	}
	if len(r.Denials) < MaxDenials {
		r.Denials = append(r.Denials, d)
	}
	r.emit(task.Event{Kind: "denied", Tool: d.Tool, Text: cmp.Or(d.Detail, d.Tool)})
}

// refusedPath finds the file in the usual wordings of a failed write: quoted, or before a colon.
var refusedPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['‘"]([^'’"]+)['’"](?:: [Rr]ead-only file system|: [Oo]peration not permitted|$)|([^\s:'’"]+): (?:[Rr]ead-only file system|[Oo]peration not permitted)`)
})

// findSandboxDenial looks for the sandbox's hand in a command's output. No CLI reports it
// as an event: the command merely fails.
func (r *Reader) findSandboxDenial(tool, output string, failed bool) {
	if r.access.Level == task.Full || r.adapter != Claude && r.adapter != Codex {
		return
	}
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		lower := strings.ToLower(line)
		switch {
		case !r.access.Network && (strings.HasPrefix(line, "deny network-outbound") || strings.HasPrefix(line, `Network access to "`) ||
			failed && containsAny(lower, "could not resolve host", "network is unreachable", "failure in name resolution", "connect tunnel failed")):
			r.deny(task.Denial{Tool: tool, Detail: line, Allow: task.AllowNetwork})
			return
		case failed && containsAny(lower, "read-only file system", "operation not permitted"):
			d := task.Denial{Tool: tool, Detail: line}
			if found := refusedPath().FindStringSubmatch(line); found != nil {
				d.Allow = r.allowFolder(filepath.Dir(cmp.Or(found[1], found[2])))
			}
			r.deny(d)
			return
		}
	}
}
