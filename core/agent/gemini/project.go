package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
)

// projectPolicy has the tools that a project excludes, and the rules of its policies that deny.
// Gemini CLI reads neither in a folder that is not trusted.
func projectPolicy(r agent.Request) string {
	var rules []agent.Object
	for _, folder := range r.ProjectFolders() {
		var own struct {
			ExcludeTools []string
			Tools        struct{ Exclude []string }
		}
		agent.DecodeCommented(r.ReadProject(filepath.Join(folder, ".gemini", "settings.json")), &own)
		for _, entry := range slices.Concat(own.ExcludeTools, own.Tools.Exclude) {
			tool, prefix, narrow := strings.Cut(strings.TrimSuffix(entry, ")"), "(")
			rule := agent.Object{"toolName": strings.Replace(tool, "ShellTool", "run_shell_command", 1), "decision": "deny"}
			if narrow && rule["toolName"] == "run_shell_command" {
				rule["commandPrefix"] = prefix
			}
			rules = append(rules, rule)
		}
	}
	for _, file := range r.ProjectFiles(".gemini/policies", ".toml") {
		var own struct{ Rule []agent.Object }
		_ = toml.Unmarshal(file.Data, &own) // Gemini CLI would pass over it too
		rules = append(rules, slices.DeleteFunc(own.Rule, func(rule agent.Object) bool { return rule["decision"] != "deny" })...)
	}
	for _, rule := range rules {
		rule["priority"] = 999
	}
	if len(rules) == 0 {
		return ""
	}
	text, _ := toml.Marshal(agent.Object{"rule": rules}) // it was TOML or JSON a moment ago
	return string(text)
}
