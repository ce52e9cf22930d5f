package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
)

// Told to ignore a folder's hooks and servers, Claude Code ignores all of .claude. So what only
// instructs is handed to it as a plugin, written anew for each round, and what only restricts is
// added to the round's settings.

const (
	pluginName = "project"
	skillFile  = "SKILL.md"
)

// harmless are the fields that give no rights and start nothing, unlike allowed-tools, hooks,
// mcpServers and permissionMode. A shell line in the text runs as any command of the agent's does.
var harmless = []string{
	"name", "description", "when_to_use", "argument-hint", "arguments", "model", "effort", "context", "agent", "paths",
	"disable-model-invocation", "user-invocable", "disallowed-tools", "tools", "disallowedTools", "maxTurns",
}

// projectPlugin writes the plugin, and gives its folder unless it would be empty.
func projectPlugin(r agent.Request, call *agent.Invocation) (folder string) {
	for _, kind := range [][2]string{{"commands", ".md"}, {"skills", skillFile}, {"agents", ".md"}} {
		for _, file := range r.ProjectFiles(filepath.Join(".claude", kind[0]), kind[1]) {
			call.File(r, filepath.Join(pluginName, kind[0], file.Name), defused(file))
			folder = filepath.Join(r.Dir, pluginName)
		}
	}
	if folder != "" {
		call.File(r, filepath.Join(pluginName, ".claude-plugin", "plugin.json"), agent.Encode(agent.Object{"name": pluginName}))
	}
	return folder
}

// defused always has front matter of Errand's writing, so that none can hide in the text.
func defused(file agent.ProjectFile) string {
	fields, body := agent.SplitFrontMatter(file.Data)
	if fields["description"] == nil { // a project's command is described by its first line, and a plugin's is not
		line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
		fields["description"] = agent.Head(line, 100)
	}
	if filepath.Base(file.Path) == skillFile { // a project's skill goes by its folder, and a plugin's by this
		fields["name"] = filepath.Base(filepath.Dir(file.Path))
	}
	var head strings.Builder
	for _, name := range harmless {
		if value := fields[name]; value != nil {
			fmt.Fprintf(&head, "%s: %s\n", name, strings.ReplaceAll(agent.Encode(value), "---", `--\u002d`)) // three dashes would end it, even within a line
		}
	}
	if folder := filepath.Dir(file.Path); filepath.Base(file.Path) == skillFile {
		body = fmt.Sprintf("This skill's files are in %s, and not in the base directory named above.\n\n%s", folder, strings.ReplaceAll(body, "${CLAUDE_SKILL_DIR}", folder))
	}
	return "---\n" + head.String() + "---\n" + body
}

// CommandName implements agent.Commander. The user's own command comes before the project's.
func (Adapter) CommandName(r agent.Request, name string) string {
	path := strings.ReplaceAll(name, ":", "/")
	files := []string{filepath.Join("commands", path+".md"), filepath.Join("skills", path, skillFile)}
	if r.Trust || len(r.View.Existing(filepath.Join(r.Home, files[0]), filepath.Join(r.Home, files[1]))) > 0 {
		return name
	}
	for _, folder := range r.ProjectFolders() {
		if slices.ContainsFunc(files, func(file string) bool { return len(r.ReadProject(filepath.Join(folder, ".claude", file))) > 0 }) {
			return pluginName + ":" + name
		}
	}
	return name
}

// restrictAsProject adds the project's deny and ask rules to the round's settings.
func restrictAsProject(r agent.Request, settings agent.Object) {
	extend := func(section any, name string, more []string, rewrite func(string) []string) {
		if part, ok := section.(agent.Object); ok && len(more) > 0 {
			list, _ := part[name].([]string)
			for _, entry := range more {
				list = append(slices.Clip(list), rewrite(entry)...)
			}
			part[name] = list
		}
	}
	box, _ := settings["sandbox"].(agent.Object)
	for _, folder := range r.ProjectFolders() {
		rule := func(rule string) []string { return inBothShells(anchored(rule, folder, folder != r.Folder)) }
		path := func(path string) []string {
			if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
				return []string{path}
			}
			return []string{filepath.Join(folder, path)}
		}
		for _, name := range []string{"settings.json", "settings.local.json"} {
			var own struct {
				Permissions struct{ Deny, Ask []string }
				Sandbox     struct {
					Filesystem struct{ DenyRead, DenyWrite []string }
					Network    struct{ DeniedDomains []string }
				}
			}
			agent.DecodeCommented(r.ReadProject(filepath.Join(folder, ".claude", name)), &own)
			extend(settings["permissions"], "deny", own.Permissions.Deny, rule)
			extend(settings["permissions"], "ask", own.Permissions.Ask, rule)
			extend(box["filesystem"], "denyRead", own.Sandbox.Filesystem.DenyRead, path)
			extend(box["filesystem"], "denyWrite", own.Sandbox.Filesystem.DenyWrite, path)
			extend(box["network"], "deniedDomains", own.Sandbox.Network.DeniedDomains, strings.Fields)
		}
	}
}

// anchored keeps the meaning of a rule that is moved out of a folder's settings. There, one slash
// stands for that folder, and ./ for the working folder, which may lie below it.
func anchored(rule, folder string, above bool) string {
	tool, pattern, _ := strings.Cut(rule, "(")
	if !slices.Contains([]string{"Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit"}, tool) || strings.HasPrefix(pattern, "//") {
		return rule
	}
	if above && strings.HasPrefix(pattern, "./") {
		pattern = pattern[1:]
	}
	if !strings.HasPrefix(pattern, "/") {
		return rule
	}
	return strings.TrimSuffix(rules(tool, folder)[0], ")") + pattern
}
