package agent

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/sandbox"
	"errand/core/task"
)

// refused records a tool call that the CLI would not make, with what would permit it.
func (r *Reader) refused(c call) {
	d := task.Denial{Tool: c.tool, Detail: c.text}
	switch name := strings.ToLower(c.tool); {
	case slices.Contains([]string{"webfetch", "websearch", "web_fetch", "google_web_search", "codesearch"}, name):
		if u, err := url.Parse(c.url); err == nil && r.adapter == Claude && !r.access.Network {
			d.Allow = r.access.OfferHost(u.Hostname())
		} else if !r.access.Network {
			d.Allow = task.AllowNetwork
		}
	case c.command != "":
		d.Allow = allowCommand(c.command)
		if lacked := r.access.Lacked(c.command); len(lacked) > 0 && r.adapter == Claude && strings.HasPrefix(lacked[0].Allow, "path:") {
			d.Allow = lacked[0].Allow // it refuses a command that names a hidden file
		}
	case r.access.OfferStore(c.path) != "":
		d.Allow = r.access.OfferStore(c.path)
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

func (r *Reader) allowFolder(folder string) string {
	if r.adapter == Gemini && r.access.Level == task.ReadOnly {
		return ""
	}
	return r.access.OfferFolder(folder)
}

func (r *Reader) deny(d task.Denial) {
	d.Detail = Head(d.Detail, maxDetailBytes)
	isHost := func(d task.Denial) bool { return strings.HasPrefix(d.Allow, "host:") }
	if slices.Contains(r.Denials, d) || d.Allow == task.AllowNetwork && slices.ContainsFunc(r.Denials, func(old task.Denial) bool { return isHost(old) && old.Tool == d.Tool }) {
		return
	}
	if isHost(d) { // a command's own words for it may have come first
		r.Denials = slices.DeleteFunc(r.Denials, func(old task.Denial) bool { return old.Allow == task.AllowNetwork && old.Tool == d.Tool })
	}
	if len(r.Denials) < MaxDenials {
		r.Denials = append(r.Denials, d)
	}
	r.emit(task.Event{Kind: "denied", Tool: d.Tool, Text: cmp.Or(d.Detail, d.Tool)})
}

// findSandboxDenial looks for the sandbox's hand in a command and its output.
func (r *Reader) findSandboxDenial(tool, command, output string, failed bool) {
	if r.access.Level != task.Full && (r.adapter == Claude || r.adapter == Codex) {
		r.denyNew(tool, r.access.Refusals(command, output, failed))
	}
}

// denyNew records refusals, but each secret only once.
func (r *Reader) denyNew(tool string, refusals []sandbox.Refusal) {
	for _, refusal := range refusals {
		secret := strings.HasPrefix(refusal.Allow, "env:") || slices.Contains(r.access.Stores, strings.TrimPrefix(refusal.Allow, "path:"))
		if !secret || !slices.ContainsFunc(r.Denials, func(d task.Denial) bool { return d.Allow == refusal.Allow }) {
			r.deny(task.Denial{Tool: tool, Detail: refusal.Detail, Allow: refusal.Allow})
		}
	}
}
