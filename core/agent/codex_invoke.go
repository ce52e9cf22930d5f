package agent

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/core/sandbox"
	"errand/core/task"
)

func invokeCodex(r Request, call *Invocation) {
	config := func(format string, args ...any) { call.add("-c", fmt.Sprintf(format, args...)) }
	call.add("exec", "--json", "--skip-git-repo-check")
	call.option(r, r.Folder, "-C", "--cd")
	call.option(r, r.Model, "-m", "--model")
	if r.Effort != "" {
		config("model_reasoning_effort=%s", encode(r.Effort))
	}
	config(`approval_policy="never"`)
	if r.Level == task.Full {
		call.option(r, "danger-full-access", "-s", "--sandbox", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
	} else {
		// With the network off Codex forbids even a listener on localhost. With it on, behind a
		// proxy that knows no host, a test can open one and nothing gets out.
		config(`default_permissions="errand"`)
		var hosts []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Hosts))) {
			hosts = append(hosts, encode(name)+`="allow"`)
		}
		config("permissions.errand={filesystem={%s},network={enabled=true,allow_local_binding=true,domains={%s}}}", codexFiles(r.Policy), strings.Join(hosts, ","))
		codexVariables(r, config)
		config("features.network_proxy=%t", !r.Network)
	}
	if !r.Network {
		config(`web_search="disabled"`)
	}
	trust := "untrusted"
	if r.Trust {
		trust = "trusted"
		call.add("--dangerously-bypass-hook-trust")
	}
	var projects []string
	for _, folder := range slices.Compact([]string{r.Folder, cmp.Or(r.Root, r.Folder)}) {
		projects = append(projects, fmt.Sprintf("%s={trust_level=%q}", encode(folder), trust))
	}
	config("projects={%s}", strings.Join(projects, ","))
	for _, server := range r.MCPServers {
		config(`mcp_servers.%s.env.%s="1"`, server, RunMark) // it starts them with a bare environment
		for _, name := range slices.Sorted(maps.Keys(r.Outer)) {
			config("mcp_servers.%s.env.%s=%s", server, name, encode(r.Outer[name]))
		}
		for _, tool := range r.Tools {
			if name, ok := strings.CutPrefix(tool, "mcp__"+server+"__"); ok {
				config(`mcp_servers.%s.tools.%s.approval_mode="approve"`, server, name)
			} else if tool == "mcp__"+server {
				config(`mcp_servers.%s.default_tools_approval_mode="approve"`, server)
			}
		}
	}
	own, prompt := r.ownArgs([]string{"exec", "--json", "--skip-git-repo-check", "-"}, nil)
	call.add(own...)
	if r.Session != "" {
		call.add("resume", r.Session)
	}
	if call.addPrompt(prompt); len(prompt) == 0 {
		call.add("-")
	}
	if len(r.Commands) > 0 && r.Level != task.Full {
		call.Notes = append(call.Notes, "Codex runs every command in its sandbox, so a command: entry in allow adds nothing; allow a path or the network instead.")
	}
}

// codexVariables gives commands their environment, which a login shell would fill with the profile's again.
func codexVariables(r Request, config func(string, ...any)) {
	config("allow_login_shell=false")
	config("features.shell_snapshot=false")
	for _, name := range slices.Sorted(maps.Keys(r.Inner)) {
		config("shell_environment_policy.set.%s=%s", name, encode(r.Inner[name]))
	}
	if r.Filtered {
		for _, name := range r.Withheld {
			config(`shell_environment_policy.filters.%s="exclude"`, strings.ReplaceAll(name, ".", "?"))
		}
	} else if len(r.Withheld) > 0 {
		config("shell_environment_policy.exclude=%s", encode(slices.Concat(r.Excluded, r.Withheld)))
	}
}

// codexFiles is the file table of a permission profile, where the longest path wins.
func codexFiles(a sandbox.Policy) string {
	entries := []string{`":root"="read"`}
	for _, rule := range a.Rules() {
		entries = append(entries, encode(rule.Path)+"="+encode([...]string{sandbox.Read: "read", sandbox.Write: "write", sandbox.Hide: "deny"}[rule.Mode]))
	}
	return strings.Join(entries, ",")
}
