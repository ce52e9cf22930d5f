package codex

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

const hooksOff = "features.hooks=false"

// guardPrograms has all that Codex starts outside its sandbox go through r.Beside, and switches off what cannot.
func guardPrograms(r agent.Request, call *agent.Invocation, user userConfig, config func(string, ...any)) {
	through := func(role sandbox.Role, p program) string {
		argv := r.Beside.Start(role, append([]string{p.Command}, p.Args...)...)
		return fmt.Sprintf("{command=%s,args=%s}", agent.Encode(argv[0]), agent.Encode(argv[1:]))
	}
	var servers []string // in one table, since a dotted key could not spell every name
	for _, name := range slices.Sorted(maps.Keys(user.Servers)) {
		if server := user.Servers[name]; server.Command != "" {
			servers = append(servers, agent.Encode(name)+"="+through(sandbox.Server, server))
		}
	}
	if len(servers) > 0 {
		config("mcp_servers={%s}", strings.Join(servers, ","))
	}
	for _, name := range slices.Sorted(maps.Keys(user.Providers)) {
		if auth := user.Providers[name].Auth; auth.Command != "" {
			config("model_providers.%s.auth=%s", name, through(sandbox.Helper, auth))
		}
	}
	if len(user.Notify) > 0 {
		config("notify=%s", agent.Encode(r.Beside.Start(sandbox.Helper, user.Notify...)))
	}

	hooks := []agent.HookSet{{}}
	agent.Decode([]byte(agent.Encode(user.Hooks)), &hooks[0].Hooks)
	files := []string{filepath.Join(r.Home, "hooks.json")}
	for _, id := range slices.Sorted(maps.Keys(user.Plugins)) {
		if name, market, _ := strings.Cut(id, "@"); user.Plugins[id].Enabled {
			files = append(files, r.View.Glob(filepath.Join(r.Home, "plugins", "cache", market, name), "*/hooks/hooks.json")...)
		}
	}
	for _, file := range files {
		root := filepath.Dir(filepath.Dir(file))
		set := agent.HookSet{Variables: []string{"PLUGIN_ROOT=" + root, "CLAUDE_PLUGIN_ROOT=" + root}}
		agent.Decode(r.View.ReadFile(file), &set)
		hooks = append(hooks, set)
	}
	if call.MustDropHooks(r, hooks, false) {
		config(hooksOff)
	}
}
