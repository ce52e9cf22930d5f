package opencode

import (
	"cmp"
	_ "embed" // for the script
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

//go:embed subagents.mjs
var subAgentsScript string

//go:embed record.mjs
var recordScript string

// Invoke implements agent.Adapter.
func (Adapter) Invoke(r agent.Request, call *agent.Invocation) {
	headless := []string{"--format", "--log-level", "--title"}
	if r.Attended {
		call.Add(r.Folder)
		headless = append(headless, "--dir", "--variant")
	} else {
		// It says nothing on standard output while it waits for a limit; its log does.
		call.Add("run", "--format", "json", "--print-logs", "--log-level", "ERROR")
		call.Option(r, r.Folder, "--dir")
		call.Option(r, r.Effort, "--variant")
	}
	call.Option(r, r.Model, "-m", "--model")
	if r.Session != "" {
		call.Add("--session", r.Session)
	} else if !r.Attended {
		call.Add("--title=" + cmp.Or(r.Title, "Errand")) // saves a call to the model
	}
	if r.Level == task.Full {
		call.Add("--auto")
	}
	own, prompt := r.OwnArgs([]string{"run", "--print-logs"}, headless)
	call.Add(own...)
	call.AddPrompt(prompt)

	var config agent.Object
	if !agent.DecodeCommented([]byte(r.Getenv("OPENCODE_CONFIG_CONTENT")), &config) || config == nil {
		config = agent.Object{}
	}
	section(config, "experimental")["continue_loop_on_deny"] = true
	if r.Beside != nil {
		guardPrograms(r, config)
	}
	if r.Shell != nil {
		confineCommands(r, call, config)
	}
	if r.Attended {
		call.Record = agent.Record{Folder: r.Dir, Pattern: "record.jsonl"}
		addPlugin(config, call.File(r, "record.mjs", "const record = "+agent.Encode(filepath.Join(r.Dir, call.Record.Pattern))+";\n"+recordScript))
	} else {
		addPlugin(config, call.File(r, "subagents.mjs", subAgentsScript))
	}
	if r.Level != task.Full { // for these it runs git over the folder, and so any nested repository's filters
		config["snapshot"] = false
	}
	call.Env["OPENCODE_CONFIG_CONTENT"] = agent.Encode(config)
	call.Env["OPENCODE_PERMISSION"] = permissions(r.Policy, projectDenials(r))
	if !r.Trust {
		call.Env["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
	}
}

// permissions writes rules in order, because the last match wins. With nobody to
// ask, "ask" refuses, yet leaves the tool on offer so that the refusal is seen.
func permissions(a sandbox.Policy, denied map[string][]string) string {
	rules := map[string][]string{}
	add := func(tool, pattern, action string) {
		rules[tool] = append(rules[tool], agent.Encode(filepath.ToSlash(pattern))+":"+agent.Encode(action))
	}
	base := cmp.Or(a.Root, filepath.VolumeName(a.Folder)+string(filepath.Separator)) // what its file patterns start from
	table := agent.Object{}
	if a.Level != task.Full {
		add("bash", "**", "ask") // spelt apart from a "*" of the user's own, which it would replace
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
		for _, spelling := range agent.Spellings(a, path, base) {
			add("read", spelling+"*", "deny")
			add("edit", spelling+"*", "deny")
		}
	}
	if agent.SearchesSecrets(a) {
		table["grep"] = "deny"
	}
	for tool, patterns := range denied {
		for _, pattern := range patterns {
			add(tool, pattern, "deny")
		}
		if slices.Contains(patterns, "*") || table[tool] != nil { // such a tool takes no patterns
			table[tool] = "deny"
			delete(rules, tool)
		}
	}
	for tool, list := range rules {
		table[tool] = json.RawMessage("{" + strings.Join(list, ",") + "}")
	}
	for _, tool := range a.Tools {
		if denied[tool] == nil {
			table[tool] = "allow"
		}
	}
	return agent.Encode(table)
}
