package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"errand/core/sandbox"
	"errand/core/task"
)

func invokeGemini(r Request, call *Invocation) {
	call.Env["GEMINI_CLI_NO_RELAUNCH"] = "true" // one process, in half the time
	if r.Trust {
		call.Env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
	} else { // or a folder that the user once trusted in Gemini CLI would have its hooks run
		call.Env["GEMINI_CLI_TRUSTED_FOLDERS_PATH"] = call.file(r, "gemini-trusted.json", "{}")
	}
	call.add("-o", "stream-json", "--skip-trust")
	call.option(r, map[string]string{task.ReadOnly: "default", task.Workspace: "auto_edit", task.Full: "yolo"}[r.Level], "--approval-mode", "--yolo", "-y")
	call.option(r, r.Model, "-m", "--model")
	call.add("--policy", call.file(r, "gemini-policy.toml", geminiPolicy(r.Policy)))
	if r.Policies != "" { // the flag takes the place of the user's own folder
		call.add("--policy", r.Policies)
	}
	for _, path := range r.Paths {
		call.add("--include-directories", path)
	}
	if r.Session != "" {
		call.add("--resume", r.Session)
	}
	own, prompt := r.ownArgs([]string{"-p", "--prompt", "--skip-trust"}, []string{"-o", "--output-format"})
	call.add(own...)
	if len(prompt) > 0 {
		call.add("--prompt=" + strings.Join(prompt, " "))
	}
	if r.Effort != "" {
		call.Notes = append(call.Notes, "Gemini CLI has no flag for effort, so that field has no effect.")
	}
	if r.Level == task.ReadOnly && len(r.Paths) > 0 {
		call.Notes = append(call.Notes, "Under read-only access Gemini CLI can read the allowed paths, but not write to them.")
	}
}

// geminiPolicy allows at a low priority and denies at a high one, so that the user's own
// rules can take away but not add.
func geminiPolicy(a sandbox.Policy) string {
	var policy strings.Builder
	rule := func(decision string, tools any, extra string) {
		priority := map[string]int{"allow": 1, "deny": 999}[decision]
		fmt.Fprintf(&policy, "[[rule]]\ndecision = %q\npriority = %d\ntoolName = %s\n%s\n", decision, priority, encode(tools), extra)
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
		rule("deny", edits, "argsPattern = "+encode(`"file_path":"[^"]*\.(git|gemini)["/\\]`))
	}
	if len(a.Commands) > 0 {
		rule("allow", "run_shell_command", "commandPrefix = "+encode(a.Commands))
	}
	if len(a.Tools) > 0 {
		rule("allow", a.Tools, "")
	}
	if searchesSecrets(a) {
		rule("deny", []string{"grep_search", "read_many_files"}, "")
	}
	for _, path := range a.Masks() {
		for _, spelling := range spellings(a, path, a.Folder) {
			rule("deny", "*", "argsPattern = "+encode(regexp.QuoteMeta(strings.Trim(encode(spelling), `"`))))
		}
	}
	return policy.String()
}

// gemini reads Gemini CLI's stream-json, whose messages come in pieces.
type gemini struct{ text []byte }

func (g *gemini) stdout(r *Reader, line []byte) {
	var e struct {
		Type, Role, Content, Status, Output, Message string
		Session                                      string `json:"session_id"`
		Tool                                         string `json:"tool_name"`
		CallID                                       string `json:"tool_id"`
		Parameters                                   object
		Error                                        struct{ Type, Message string }
		Stats                                        struct {
			Tokens int64 `json:"total_tokens"`
		}
	}
	if !decode(line, &e) {
		return
	}
	switch e.Type {
	case "init":
		r.setSession(e.Session)
	case "message":
		if e.Role == "assistant" {
			r.answered()
			if g.text = append(g.text, e.Content...); len(g.text) > 2*maxMessageBytes {
				g.text = []byte(Clip(string(g.text), maxMessageBytes))
			}
		}
	case "tool_use":
		g.end(r)
		r.called(e.CallID, newCall(e.Tool, e.Parameters))
	case "tool_result":
		if e.Error.Type == "tool_not_registered" || e.Error.Type == "policy_violation" || strings.HasPrefix(e.Error.Message, "Path not in workspace") {
			r.refused(r.open[e.CallID])
		}
		r.returned(e.CallID, cmp.Or(e.Output, e.Error.Message), e.Status != "success")
	case "error":
		r.notice(e.Message)
	case "result":
		g.end(r)
		r.Round.Tokens += e.Stats.Tokens
		if e.Status == "success" {
			r.finish()
		} else {
			cause, _, _ := strings.Cut(e.Error.Message, "\n") // advice for a person follows
			r.fail(r.classify(0, strings.Trim(cause, "[]")))
		}
	}
}

func (g *gemini) stderr(r *Reader, line string) {
	r.startupError(line, Lost, "Error resuming session")
	r.startupError(line, Auth, "Please set an Auth method", "Invalid auth method", "Error authenticating", "must specify the GEMINI_API_KEY")
	r.startupError(line, Setup, "Unknown argument", "Invalid values:")
	if strings.HasPrefix(line, "Attempt ") && strings.Contains(line, "Retrying") {
		g.end(r)
		r.retrying(r.classify(0, line))
	}
}

// end closes the message that is being gathered.
func (g *gemini) end(r *Reader) {
	r.say(string(g.text))
	g.text = nil
}
