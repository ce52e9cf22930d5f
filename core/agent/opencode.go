package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"errand/core/sandbox"
	"errand/core/task"
)

func invokeOpenCode(r Request, call *Invocation) {
	// It says nothing on standard output while it waits for a limit; its log does.
	call.add("run", "--format", "json", "--print-logs", "--log-level", "ERROR")
	call.option(r, r.Folder, "--dir")
	call.option(r, r.Model, "-m", "--model")
	call.option(r, r.Effort, "--variant")
	if r.Session != "" {
		call.add("--session", r.Session)
	} else {
		call.add("--title=" + cmp.Or(r.Title, "Errand")) // saves a call to the model
	}
	if r.Level == task.Full {
		call.add("--auto")
	}
	own, prompt := r.ownArgs([]string{"run", "--print-logs"}, []string{"--format", "--log-level", "--title"})
	call.add(own...)
	call.addPrompt(prompt)

	var config object
	if json.Unmarshal([]byte(r.Getenv("OPENCODE_CONFIG_CONTENT")), &config) != nil || config == nil {
		config = object{}
	}
	experimental, _ := config["experimental"].(object)
	if experimental == nil {
		experimental = object{}
	}
	experimental["continue_loop_on_deny"], config["experimental"] = true, experimental
	if r.Level != task.Full { // for these it runs git over the folder, and so any nested repository's filters
		config["snapshot"] = false
	}
	call.Env["OPENCODE_CONFIG_CONTENT"] = encode(config)
	call.Env["OPENCODE_PERMISSION"] = openCodePermissions(r.Policy)
	if !r.Trust {
		call.Env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
	}
}

// openCodePermissions writes rules in order, because the last match wins. With nobody to
// ask, "ask" refuses, yet leaves the tool on offer so that the refusal is seen.
func openCodePermissions(a sandbox.Policy) string {
	rules := map[string][]string{}
	add := func(tool, pattern, action string) {
		rules[tool] = append(rules[tool], encode(filepath.ToSlash(pattern))+":"+encode(action))
	}
	base := cmp.Or(a.Root, filepath.VolumeName(a.Folder)+string(filepath.Separator)) // what its file patterns start from
	table := object{}
	if a.Level != task.Full {
		add("bash", "*", "ask")
		add("external_directory", "*", "ask")
	}
	if a.Level == task.ReadOnly {
		add("edit", "*", "ask")
	}
	if !a.Network {
		table["webfetch"], table["websearch"], table["codesearch"] = "ask", "ask", "ask"
	}
	for _, prefix := range a.Commands {
		add("bash", prefix, "allow")
		add("bash", prefix+" *", "allow")
	}
	for _, path := range a.Paths {
		add("external_directory", filepath.Join(path, "*"), "allow")
		if rel, err := filepath.Rel(base, path); err == nil && a.Level == task.ReadOnly {
			add("edit", filepath.Join(rel, "*"), "allow")
		}
	}
	if a.Level != task.Full { // or it could plant a hook
		add("edit", "*.git", "deny")
		add("edit", "*.git/*", "deny")
	}
	for _, path := range a.Masks() {
		for _, spelling := range spellings(a, path, base) {
			add("read", spelling+"*", "deny")
			add("edit", spelling+"*", "deny")
		}
	}
	if searchesSecrets(a) {
		table["grep"] = "deny"
	}
	for tool, list := range rules {
		table[tool] = json.RawMessage("{" + strings.Join(list, ",") + "}")
	}
	for _, tool := range a.Tools {
		table[tool] = "allow"
	}
	return encode(table)
}

// searchesSecrets is true if a search through the run's folders would pass through a hidden one, which no rule can prevent.
func searchesSecrets(a sandbox.Policy) bool {
	return a.Level != task.Full && slices.ContainsFunc(a.Masks(), func(path string) bool { return spellings(a, path, "") != nil })
}

// spellings gives a protected path as it is and from base, for a CLI whose rules match
// text. It gives none where the path lies beyond the run's reach anyway.
func spellings(a sandbox.Policy, path, base string) []string {
	if a.Level != task.Full && !sandbox.Inside(path, append([]string{a.Folder, a.Root}, a.Paths...)...) {
		return nil
	}
	if rel, err := filepath.Rel(base, path); err == nil {
		return []string{path, rel}
	}
	return []string{path}
}

// openCode reads the events of opencode run --format json, which have no end of their own.
type openCode struct{}

func (openCode) stdout(r *Reader, line []byte) {
	var e struct {
		Type, SessionID string
		Part            struct {
			Text, Tool, CallID, Reason string
			Cost                       float64
			State                      struct {
				Status, Output, Error string
				Input                 object
			}
			Tokens struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
		Error struct {
			Name string
			Data struct {
				Message    string
				StatusCode int
			}
		}
	}
	if !decode(line, &e) {
		return
	}
	r.setSession(e.SessionID)
	switch part := e.Part; e.Type {
	case "step_start":
		r.answered()
	case "text":
		r.say(part.Text)
	case "tool_use":
		c := newCall(part.Tool, part.State.Input)
		r.called(part.CallID, c)
		if tool, _ := part.State.Input["tool"].(string); part.Tool == "invalid" && strings.Contains(part.State.Output, "unavailable tool") {
			r.deny(task.Denial{Tool: Head(tool, maxDetailBytes)})
		} else if containsAny(part.State.Error, "rejected permission", "a rule which prevents you") {
			r.refused(c)
		}
		r.returned(part.CallID, cmp.Or(part.State.Error, part.State.Output), part.State.Status == "error")
	case "step_finish":
		r.Round.USD += part.Cost
		r.Round.Tokens += part.Tokens.Input + part.Tokens.Output + part.Tokens.Reasoning + part.Tokens.Cache.Read + part.Tokens.Cache.Write
		if part.Reason == "stop" {
			r.finish()
		}
	case "error":
		f := r.classify(e.Error.Data.StatusCode, cmp.Or(e.Error.Data.Message, e.Error.Name))
		if e.Error.Name == "ProviderAuthError" {
			f.Kind = Auth
		}
		if f.Kind != Other || r.Fault == nil { // its log has the cause of an "unexpected" error
			r.fail(f)
		}
	}
}

var openCodeStreamError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`message="stream error".* session\.id=(\S+) small=false.* mode=(\S+).* error\.error="(?:AI_\w+: )?(.*?)"`)
})

func (openCode) stderr(r *Reader, line string) {
	r.startupError(line, Lost, "Session not found")
	r.startupError(line, Setup, "ProviderModelNotFoundError")
	if found := openCodeStreamError().FindStringSubmatch(line); found != nil && (r.Fault == nil || r.Retries > 0) {
		if found[2] != "subagent" {
			r.setSession(found[1])
		}
		r.retrying(r.classify(0, found[3]))
	}
}

func (openCode) end(*Reader) {}
