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

// Refused records a tool call that the CLI would not make, with what would permit it.
func (r *Reader) Refused(c Call) {
	d := task.Denial{Tool: c.tool, Detail: c.text}
	switch name := strings.ToLower(c.tool); {
	case slices.Contains([]string{"webfetch", "websearch", "web_fetch", "google_web_search", "codesearch"}, name):
		if u, err := url.Parse(c.url); err == nil && r.traits.WebByHost && !r.access.Network {
			d.Allow = r.access.OfferHost(u.Hostname())
		} else if !r.access.Network {
			d.Allow = task.AllowNetwork
		}
	case c.command != "":
		d.Allow = allowCommand(c.command)
		if lacked := r.access.Lacked(c.command); len(lacked) > 0 && task.Value(r.traits.Sandbox).ChecksPaths && strings.HasPrefix(lacked[0].Allow, "path:") {
			d.Allow = lacked[0].Allow
		}
	case r.access.OfferStore(c.path) != "":
		d.Allow = r.access.OfferStore(c.path)
	case strings.HasPrefix(name, "mcp_") || c.path == "" && name != "bash":
		d.Allow = "tool:" + c.tool
	case slices.Contains([]string{"glob", "grep", "list", "list_directory", "grep_search"}, name):
		d.Detail, d.Allow = c.path, r.OfferFolder(c.path)
	case c.path != "":
		d.Allow = r.OfferFolder(filepath.Dir(c.path))
	}
	r.Deny(d)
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

// OfferFolder gives the entry that would let the CLI write to a folder, if there is one.
func (r *Reader) OfferFolder(folder string) string {
	if !r.traits.ReadOnlyPaths && r.access.Level == task.ReadOnly {
		return ""
	}
	return r.access.OfferFolder(folder)
}

// Deny records a denial, once.
func (r *Reader) Deny(d task.Denial) {
	d.Detail = Head(d.Detail, MaxDetailBytes)
	isHost := func(d task.Denial) bool { return strings.HasPrefix(d.Allow, "host:") }
	if slices.ContainsFunc(r.Denials, d.Same) || d.Allow == task.AllowNetwork && slices.ContainsFunc(r.Denials, func(old task.Denial) bool { return isHost(old) && old.Tool == d.Tool }) {
		return
	}
	if isHost(d) { // a command's own words for it may have come first
		r.Denials = slices.DeleteFunc(r.Denials, func(old task.Denial) bool { return old.Allow == task.AllowNetwork && old.Tool == d.Tool })
	}
	if len(r.Denials) < MaxDenials {
		r.Denials = append(r.Denials, d)
	}
	r.emit(task.Event{Kind: "denied", Tool: d.Tool, Text: cmp.Or(d.Detail, d.Tool), Phrase: d.DetailPhrase})
}

// FindSandboxDenial looks for the sandbox's hand in a command and its output.
func (r *Reader) FindSandboxDenial(tool, command, output string, failed bool) {
	if r.access.Level != task.Full && r.traits.Sandbox != nil {
		r.denyNew(tool, r.access.Refusals(command, output, failed))
	}
}

// denyNew records refusals, but each secret only once.
func (r *Reader) denyNew(tool string, refusals []sandbox.Refusal) {
	for _, refusal := range refusals {
		secret := strings.HasPrefix(refusal.Allow, "env:") || slices.Contains(r.access.Stores, strings.TrimPrefix(refusal.Allow, "path:"))
		if !secret || !slices.ContainsFunc(r.Denials, func(d task.Denial) bool { return d.Allow == refusal.Allow }) {
			r.Deny(refusal.Denial(tool))
		}
	}
}
