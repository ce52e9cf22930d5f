package codex

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

// Invoke implements agent.Adapter.
func (Adapter) Invoke(r agent.Request, call *agent.Invocation) {
	config := func(format string, args ...any) { call.Add("-c", fmt.Sprintf(format, args...)) }
	user := readConfig(r)
	approval := "never"
	if r.Attended {
		if approval = "on-request"; r.Session != "" {
			call.Add("resume", r.Session)
			call.Record = agent.Record{Folder: r.Home, Pattern: r.Traits().Journal}
		}
		call.Add("--no-daemon") // a server that is running already would see neither the copy nor these settings
	} else {
		call.Add("exec", "--json", "--skip-git-repo-check")
	}
	call.Option(r, r.Folder, "-C", "--cd")
	call.Option(r, r.Model, "-m", "--model")
	if r.Effort != "" {
		config("model_reasoning_effort=%s", agent.Encode(r.Effort))
	}
	config("approval_policy=%q", approval)
	if r.Level == task.Full {
		call.Option(r, "danger-full-access", "-s", "--sandbox", "--dangerously-bypass-approvals-and-sandbox", "--yolo")
	} else {
		// With the network off Codex forbids even a listener on localhost. With it on, behind a
		// proxy that knows no host, a test can open one and nothing gets out.
		config(`default_permissions="errand"`)
		var hosts []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Hosts))) {
			hosts = append(hosts, agent.Encode(name)+`="allow"`)
		}
		config("permissions.errand={filesystem={%s},network={enabled=true,allow_local_binding=true,domains={%s}}}", files(r.Policy), strings.Join(hosts, ","))
		variables(r, user, config)
		config("features.network_proxy=%t", !r.Network)
	}
	if !r.Network {
		config(`web_search="disabled"`)
	}
	trust := "untrusted"
	if r.Trust {
		trust = "trusted"
		call.Add("--dangerously-bypass-hook-trust")
	}
	var projects []string
	for _, folder := range slices.Compact([]string{r.Folder, cmp.Or(r.Root, r.Folder)}) {
		projects = append(projects, fmt.Sprintf("%s={trust_level=%q}", agent.Encode(folder), trust))
	}
	config("projects={%s}", strings.Join(projects, ","))
	if r.Beside != nil {
		guardPrograms(r, call, user, config)
	}
	if !r.Trust {
		restrictAsProject(r, call, user.Features["hooks"] != false && !slices.Contains(call.Args, hooksOff), config)
	}
	for _, server := range slices.Sorted(maps.Keys(user.Servers)) {
		if user.Servers[server].Command == "" || strings.Contains(server, ".") {
			continue
		}
		config(`mcp_servers.%s.env.%s="1"`, server, agent.RunMark) // it starts them with a bare environment
		for _, name := range slices.Sorted(maps.Keys(r.Outer)) {
			config("mcp_servers.%s.env.%s=%s", server, name, agent.Encode(r.Outer[name]))
		}
		for _, tool := range r.Tools {
			if name, ok := strings.CutPrefix(tool, "mcp__"+server+"__"); ok {
				config(`mcp_servers.%s.tools.%s.approval_mode="approve"`, server, name)
			} else if tool == "mcp__"+server {
				config(`mcp_servers.%s.default_tools_approval_mode="approve"`, server)
			}
		}
	}
	own, prompt := r.OwnArgs([]string{"exec", "--json", "--skip-git-repo-check", "-"}, nil)
	if call.Add(own...); r.Attended {
		return
	}
	if r.Session != "" {
		call.Add("resume", r.Session)
	}
	if call.AddPrompt(prompt); len(prompt) == 0 {
		call.Add("-")
	}
}

// variables gives commands their environment, which a login shell would fill with the profile's again.
func variables(r agent.Request, user userConfig, config func(string, ...any)) {
	config("allow_login_shell=false")
	config("features.shell_snapshot=false")
	for _, name := range slices.Sorted(maps.Keys(r.Inner)) {
		config("shell_environment_policy.set.%s=%s", name, agent.Encode(r.Inner[name]))
	}
	if user.Variables.Filters != nil {
		for _, name := range r.Withheld {
			config(`shell_environment_policy.filters.%s="exclude"`, strings.ReplaceAll(name, ".", "?"))
		}
	} else if len(r.Withheld) > 0 {
		config("shell_environment_policy.exclude=%s", agent.Encode(slices.Concat(user.Variables.Exclude, r.Withheld)))
	}
}

// files is the file table of a permission profile, where the longest path wins.
func files(a sandbox.Policy) string {
	entries := []string{`":root"="read"`}
	for _, rule := range a.Rules() {
		entries = append(entries, agent.Encode(rule.Path)+"="+agent.Encode([...]string{sandbox.Read: "read", sandbox.Write: "write", sandbox.Hide: "deny"}[rule.Mode]))
	}
	return strings.Join(entries, ",")
}
