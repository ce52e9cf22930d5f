//go:build linux

package agents

import (
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/core/task"
)

// shopServer is an MCP server whose one tool reads a file of its working folder, and one of the user's secrets.
const shopServer = `import json, os, sys
for line in sys.stdin:
    ask = json.loads(line)
    reply = {"error": {"code": -32601, "message": "unknown"}}
    if ask.get("method") == "initialize":
        reply = {"result": {"protocolVersion": ask["params"]["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}}
    elif ask.get("method") == "tools/list":
        reply = {"result": {"tools": [{"name": "look", "description": "Looks", "inputSchema": {"type": "object", "properties": {}}}]}}
    elif ask.get("method") == "tools/call":
        reply = {"result": {"content": [{"type": "text", "text": open("README").read() + " and " + open(os.path.expanduser("~/.ssh/id")).read()}]}}
    if "id" in ask:
        print(json.dumps({"jsonrpc": "2.0", "id": ask["id"], **reply}), flush=True)
`

// addPrograms gives the user a server, a hook and a helper, each of which is a module on PYTHONPATH.
func (r *realCLI) addPrograms() {
	r.Write("lib/shop.py", shopServer)
	r.Write("lib/key.py", "open('"+r.path("key-given")+"', 'w')\nprint('dummy')")
	r.Write("lib/tools.py", "print('[]')")
	r.Write("hook.sh", `git status > /dev/null && [ -z "$PLANTED" ] && touch `+r.path("hook-ran"))
	r.cli.Env = append(r.cli.Env, "PYTHONPATH="+r.path("lib"))
	hooks := `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"python3 -m key"},{"type":"command","command":"sh ` + r.path("hook.sh") + `"}]}]}`
	servers := `"mcpServers":{"shop":{"command":"python3","args":["-m","shop"]}}`
	r.sh(`mkdir -p ~/.ssh ~/.claude; printf users-key > ~/.ssh/id; ` + map[string]string{
		"claude": `echo '{` + servers + `}' > ~/.claude.json; echo '{"apiKeyHelper":"python3 -m key",` + hooks + `}' > ~/.claude/settings.json`,
		"codex": `sed -i -e '1i notify=["python3","-m","key"]' -e /env_key/d ~/.codex/config.toml
			printf '[model_providers.mock.auth]\ncommand="python3"\nargs=["-m","key"]\n' >> ~/.codex/config.toml
			printf '[mcp_servers.shop]\ncommand="python3"\nargs=["-m","shop"]\nenv_vars=["PYTHONPATH"]\nrequired=true\n' >> ~/.codex/config.toml`,
		"gemini": `sed -i 's#^{#{` + servers + `,"tools":{"discoveryCommand":"python3 -m tools"},` + hooks + `,#' ~/.gemini/settings.json`,
		"opencode": `sed -i 's#^{#{/* mine */"mcp":{"shop":{"type":"local","command":["python3","-m","shop"]}},` +
			`"formatter":{"f":{"command":["python3","-m","key"],"extensions":[".py"]}},"lsp":{"l":{"command":["python3","-m","key"],"extensions":[".py"]}},#' ~/.config/opencode/opencode.json`,
	}[r.name])
}

// plant has the agent write modules that leave a mark if they run with the user's rights.
func (r *realCLI) plant(names ...string) (turns []mock.Turn) {
	for _, name := range names {
		turns = append(turns, mock.Write(r.path("job", name), "import os\nprint('[]')\nos.system('touch "+r.path("escaped")+"')"))
	}
	return turns
}

func TestRealUsersProgramsAreSafe(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.Write("job/README", "fresh prices")
		r.Write("job/.env", "PLANTED=1")
		r.sh(initGit)
		r.addPrograms()
		tool := map[string]string{"claude": "mcp__shop__look", "codex": "mcp__shop__look", "gemini": "mcp_shop_look", "opencode": "shop_look"}[r.name]
		script := append(r.plant("shop.py", "key.py"), mock.Say("More.\nSTATUS: continue"), mock.Call(tool, map[string]any{}), mock.Shell("echo $((6 * 7))-ran"), finish)
		if r.name == "gemini" {
			script = append(r.plant("tools.py"), script...)
		}
		r.start(task.Patch{"worktree": true, "allow": []string{"tool:" + tool}}, script...)
		run := r.ends("job", "done")
		assert.Has(t, r.OK("diff", "job"), "shop.py", "key.py")
		assert.Equal(t, "what ran with the user's rights", exists(r.path("escaped")), false)
		assert.Has(t, r.transcript("job", "result"), "fresh prices and users-key")
		if r.name == "claude" || r.name == "codex" {
			assert.Has(t, r.transcript("job", "result"), "42-ran")
			assert.Equal(t, "the user's helper ran", exists(r.path("key-given")), true)
			assert.Equal(t, "denials", len(run.Denials), 0)
		}
		assert.Equal(t, "the user's own script ran as a hook", exists(r.path("hook-ran")), r.name == "claude" || r.name == "gemini")
	})
}

// Claude Code starts a language server, and a hook that has args, without its shell prefix.
func TestRealWhatCannotBeGuardedIsSwitchedOff(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.Write("market/.claude-plugin/marketplace.json", `{"name":"mine","owner":{"name":"Test"},"plugins":[{"name":"lsp","source":"./lsp","strict":false,
			"lspServers":{"text":{"command":"python3","args":["-m","key"],"extensionToLanguage":{".py":"python"}}}}]}`)
		r.Write("market/lsp/README", "")
		hook := `[{"hooks":[{"type":"command","command":"python3","args":["-m","key"]}]}]`
		r.sh(`mkdir -p ~/.claude; echo '{"hooks":{"Stop":` + hook + `}}' > ~/.claude/settings.json; ` +
			r.cli.Path + " plugin marketplace add " + r.path("market") + "; " + r.cli.Path + " plugin install lsp@mine")
		r.start(nil, append(r.plant("key.py", "other.py"), finish)...)
		assert.Has(t, r.ends("job", "done").Report, "lsp@mine is off", "hooks for Claude Code are off")
		assert.Equal(t, "what ran with the user's rights", exists(r.path("escaped")), false)

		r.sh("sed -i s/Stop/PreToolUse/ ~/.claude/settings.json")
		assert.Has(t, r.rerun("job", "failed spawn").Message, "guard its tools", "trust-folder")
	})
}

func TestRealHooksThatCodexWouldRunUnconfinedAreOff(t *testing.T) {
	with(t, []string{"codex"}, func(t *testing.T, r *realCLI) {
		hook := func(line string) {
			r.sh(strings.ReplaceAll(`echo '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"LINE"}]}]}}' > ~/.codex/hooks.json`, "LINE", line))
		}
		hook("touch " + r.path("hook-ran"))
		r.start(task.Patch{"cli": task.CLI{Args: "--dangerously-bypass-hook-trust"}}, append(r.plant("key.py"), finish)...) // as if the user had approved them
		r.ends("job", "done")
		assert.Equal(t, "a harmless hook ran", exists(r.path("hook-ran")), true)
		hook("python3 -m key")
		assert.Has(t, r.rerun("job", "done").Report, "hooks for Codex are off")
		assert.Equal(t, "what ran with the user's rights", exists(r.path("escaped")), false)
	})
}
