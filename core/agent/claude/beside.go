package claude

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

// prefixScript is given the line of each MCP server, hook and command. Only the first two have the
// project's folder in their environment, and only a hook counts as part of the session.
const prefixScript = `#!/bin/sh
own=%s
if [ -z "$CLAUDE_PROJECT_DIR" ] && [ -n "$CLAUDE_CODE_EXECPATH" ]; then
	[ -z "$own" ] || eval "exec $own \"\$1\""
	case $SHELL in *bash* | *zsh*) exec "$SHELL" -c "$1" ;; *) exec bash -c "$1" ;; esac
elif [ -n "$CLAUDE_CODE_CHILD_SESSION" ]; then
	[ -z "$own" ] || eval "exec %[2]s $own \"\$1\""
	exec %[3]s /bin/sh -c "$1"
fi
if [ -z "$own" ]; then eval "set -- $1"; else eval "set -- $own \"\$1\""; fi
exec %[4]s "$@"
`

// helpers are the settings that name a shell line, which it runs without the prefix.
var helpers = []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "proxyAuthHelper"}

// guardPrograms has all that Claude Code starts outside its sandbox go through r.Beside, and switches off what cannot.
func guardPrograms(r agent.Request, call *agent.Invocation, settings agent.Object) {
	data := r.View.ReadFile(filepath.Join(r.Home, "settings.json"))
	var all agent.Object
	var own struct {
		Env            map[string]string
		Hooks          agent.Hooks
		EnabledPlugins map[string]bool
	}
	agent.Decode(data, &all)
	agent.Decode(data, &own)

	const variable = "CLAUDE_CODE_SHELL_PREFIX"
	hook := r.Beside.Line(sandbox.Hook)
	inQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(hook)
	call.Env[variable] = call.File(r, prefixFile, fmt.Sprintf(prefixScript, sandbox.Quote(cmp.Or(own.Env[variable], r.Getenv(variable))), inQuotes, hook, r.Beside.Line(sandbox.Server)))
	call.Env["CLAUDE_PROJECT_DIR"], call.Env["CLAUDE_CODE_EXECPATH"], call.Env["CLAUDE_CODE_CHILD_SESSION"] = "", "", "" // in case Errand was started from a session
	settings["env"] = agent.Object{variable: call.Env[variable]}
	for _, name := range helpers {
		if line, _ := all[name].(string); line != "" {
			settings[name] = r.Beside.Line(sandbox.Helper, "/bin/sh", "-c", line)
		}
	}

	project := "CLAUDE_PROJECT_DIR=" + r.Folder
	hooks, off := []agent.HookSet{{Hooks: own.Hooks, Variables: []string{project}}}, agent.Object{}
	for _, p := range plugins(r, own.EnabledPlugins) {
		if p.languageServer { // they load a project's own compiler plugins and build scripts
			off[p.id] = false
			call.Note("agent.plugin-off", p.id)
		} else {
			for _, set := range p.hooks {
				hooks = append(hooks, agent.HookSet{Hooks: set, Variables: []string{project, "CLAUDE_PLUGIN_ROOT=" + p.root}})
			}
		}
	}
	settings["enabledPlugins"] = off
	if call.MustDropHooks(r, hooks, true) {
		settings["disableAllHooks"] = true
	}
}

type plugin struct {
	id, root       string
	languageServer bool
	hooks          []agent.Hooks
}

// plugins are those that the user has installed and switched on.
func plugins(r agent.Request, enabled map[string]bool) (found []plugin) {
	read := func(into any, path ...string) { agent.Decode(r.View.ReadFile(filepath.Join(path...)), into) }
	var installed struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	var markets map[string]struct{ InstallLocation string }
	read(&installed, r.Home, "plugins", "installed_plugins.json")
	read(&markets, r.Home, "plugins", "known_marketplaces.json")
	type manifest struct {
		Name       string
		LSPServers any
		Hooks      agent.Hooks
	}
	for _, id := range slices.Sorted(maps.Keys(enabled)) {
		if !enabled[id] || len(installed.Plugins[id]) == 0 {
			continue
		}
		p := plugin{id: id, root: installed.Plugins[id][0].InstallPath}
		name, market, _ := strings.Cut(id, "@")
		var own, hooks manifest
		var listed struct{ Plugins []manifest }
		read(&own, p.root, ".claude-plugin", "plugin.json")
		read(&hooks, p.root, "hooks", "hooks.json")
		read(&listed, markets[market].InstallLocation, ".claude-plugin", "marketplace.json")
		p.languageServer = len(r.View.Existing(filepath.Join(p.root, ".lsp.json"))) > 0
		for _, m := range append(slices.DeleteFunc(listed.Plugins, func(m manifest) bool { return m.Name != name }), own, hooks) {
			p.languageServer, p.hooks = p.languageServer || m.LSPServers != nil, append(p.hooks, m.Hooks)
		}
		found = append(found, p)
	}
	return found
}

const prefixFile = "prefix.sh"
