package gemini

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

// Invoke implements agent.Adapter.
func (Adapter) Invoke(r agent.Request, call *agent.Invocation) {
	call.Env["GEMINI_CLI_NO_RELAUNCH"] = "true" // one process, in half the time
	if r.Trust {
		call.Env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
	} else { // or a folder that the user once trusted in Gemini CLI would have its hooks run
		call.Env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"] = call.File(r, "gemini-trusted.json", "{}")
	}
	preload(r, call)
	if !r.Attended {
		call.Add("-o", "stream-json")
	}
	call.Add("--skip-trust")
	call.Option(r, map[string]string{task.ReadOnly: "default", task.Workspace: "auto_edit", task.Full: "yolo"}[r.Level], "--approval-mode", "--yolo", "-y")
	call.Option(r, r.Model, "-m", "--model")
	call.Add("--policy", call.File(r, "gemini-policy.toml", policy(r.Policy)))
	if rules := projectPolicy(r); rules != "" { // in a file of their own, which a mistake in them may void
		call.Add("--policy", call.File(r, "gemini-project.toml", rules))
	}
	for _, own := range r.View.Existing(filepath.Join(r.Home, "policies")) { // the flag takes the place of the user's own folder
		call.Add("--policy", own)
	}
	for _, path := range r.Paths {
		call.Add("--include-directories", path)
	}
	if r.Session != "" {
		call.Add("--resume", r.Session)
		call.Record = agent.Record{Folder: r.Home, Pattern: "tmp/*/chats/session-*-" + r.Session[:min(len(r.Session), 8)] + ".jsonl"}
	}
	own, prompt := r.OwnArgs([]string{"-p", "--prompt", "--skip-trust"}, []string{"-o", "--output-format"})
	call.Add(own...)
	if len(prompt) > 0 {
		call.Add("--prompt=" + strings.Join(prompt, " "))
	}
	if r.Effort != "" {
		call.Note("agent.no-effort", r.Traits().Title)
	}
}

// policy allows at a low priority and denies at a high one, so that the user's own
// rules can take away but not add.
func policy(a sandbox.Policy) string {
	var text strings.Builder
	rule := func(decision string, tools any, extra string) {
		priority := map[string]int{"allow": 1, "deny": 999}[decision]
		fmt.Fprintf(&text, "[[rule]]\ndecision = %q\npriority = %d\ntoolName = %s\n%s\n", decision, priority, agent.Encode(tools), extra)
	}
	for _, tool := range []string{"web_fetch", "google_web_search"} {
		if a.Network {
			rule("allow", tool, "")
		} else if !slices.Contains(a.Tools, tool) {
			rule("deny", tool, "")
		}
	}
	switch edits := []string{"write_file", "replace"}; a.Level {
	case task.ReadOnly:
		rule("deny", edits, "")
	case task.Workspace: // or it could plant a hook
		rule("deny", edits, "argsPattern = "+agent.Encode(`"file_path":"[^"]*\.(git|gemini)["/\\]`))
	}
	if len(a.Commands) > 0 {
		rule("allow", "run_shell_command", "commandPrefix = "+agent.Encode(a.Commands))
	}
	if len(a.Tools) > 0 {
		rule("allow", a.Tools, "")
	}
	if agent.SearchesSecrets(a) {
		rule("deny", []string{"grep_search", "read_many_files"}, "")
	}
	for _, path := range a.Masks() {
		for _, spelling := range agent.Spellings(a, path, a.Folder) {
			rule("deny", "*", "argsPattern = "+agent.Encode(regexp.QuoteMeta(strings.Trim(agent.Encode(spelling), `"`))))
		}
	}
	return text.String()
}
