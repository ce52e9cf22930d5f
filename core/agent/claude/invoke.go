package claude

import (
	_ "embed" // for the script
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

//go:embed env.sh
var envScript string

// Invoke implements agent.Adapter.
func (Adapter) Invoke(r agent.Request, call *agent.Invocation) {
	if !r.Attended {
		call.Add("-p", "--output-format", "stream-json", "--verbose", "--permission-prompts", "none")
	}
	if call.Listens = r.PromptsByInput(); call.Listens {
		call.Add("--input-format", "stream-json", "--replay-user-messages")
	}
	mode := "acceptEdits"
	switch {
	case r.Level == task.ReadOnly:
		mode = "dontAsk"
	case r.Level == task.Full && !r.Superuser: // it refuses this mode to root, who gets allow rules alone
		mode = "bypassPermissions"
	}
	call.Option(r, mode, "--permission-mode", "--dangerously-skip-permissions")
	if !r.Trust {
		call.Option(r, "user", "--setting-sources")
	}
	call.Option(r, r.Model, "--model")
	call.Option(r, r.Effort, "--effort")
	if r.MaxUSD > 0 {
		call.Add("--max-budget-usd", strconv.FormatFloat(r.MaxUSD, 'f', -1, 64))
	}
	if r.Session != "" {
		call.Add("--resume", r.Session)
		call.Record = agent.Record{Folder: r.Home, Pattern: "projects/*/{{session}}.jsonl"}
	}
	own, prompt := r.OwnArgs([]string{"-p", "--print", "--verbose"}, []string{"--output-format", "--input-format"})
	if i := slices.Index(own, "--append-system-prompt"); i >= 0 && i+1 < len(own) { // it takes the text or the file, not both
		r.Rules += "\n\n" + own[i+1]
		own = slices.Delete(own, i, i+2)
	}
	call.Add("--append-system-prompt-file", call.File(r, "rules.md", r.Rules))
	if r.FreshRules {
		call.Option(r, "off", "--system-prompt-snapshot")
	}
	added := settings(r)
	if !r.Trust {
		restrictAsProject(r, added)
		if plugin := projectPlugin(r, call); plugin != "" {
			call.Add("--plugin-dir", plugin)
		}
	}
	if r.Beside != nil {
		guardPrograms(r, call, added)
	}
	call.Add("--settings", call.File(r, "claude-settings.json", agent.Encode(added)))
	call.Add(own...)
	call.AddPrompt(prompt)
	if r.Level != task.Full {
		// Else a granted command would start wherever the agent had gone, and placeholders be strewn there.
		call.Env["CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"] = "1"
	}
	if !r.NoSandbox && r.Level != task.Full || len(r.Aside) > 0 {
		call.Env["CLAUDE_ENV_FILE"] = call.File(r, "claude-env.sh", script(r))
		call.Env["SHLVL"] = "2" // a first bash with a socket for its input reads ~/.bashrc, which may be hidden
	}
}

// script runs before each command, also before a granted one, which is outside the sandbox.
func script(r agent.Request) string {
	var lines []string
	if own := r.Getenv("CLAUDE_ENV_FILE"); own != "" {
		lines = append(lines, "[ ! -r "+sandbox.Quote(own)+" ] || . "+sandbox.Quote(own))
	}
	for _, name := range r.Aside {
		lines = append(lines, "export "+name+`="$`+agent.AsidePrefix+name+`"`)
	}
	lines = append(lines, `if [ -n "${SANDBOX_RUNTIME-}" ]; then`)
	for _, name := range slices.Sorted(maps.Keys(r.Inner)) {
		lines = append(lines, "export "+name+"="+sandbox.Quote(r.Inner[name]))
	}
	return strings.Join(append(lines, envScript, "fi\n"), "\n")
}

// settings adds to the user's own. An ask rule, unlike a deny rule, leaves the tool
// on offer, so that the refusal is seen and can be lifted.
func settings(r agent.Request) agent.Object {
	allow, ask, deny := append([]string{}, r.Tools...), []string{}, []string{}
	for _, path := range r.Masks() {
		deny = slices.Concat(deny, rules("Read", path), rules("Edit", path))
	}
	folders := append([]string{r.Cache}, r.Paths...)
	if slices.Contains(r.Open, r.Root) {
		folders = append(folders, r.Root)
	}
	for _, path := range r.Hidden {
		if sandbox.Inside(r.Cache, path) && sandbox.Inside(path, r.Folder) { // Errand's home, whose later files no mask names
			ask = slices.Concat(ask, rules("Read", path), rules("Edit", path))
		}
	}
	for _, path := range folders {
		allow = append(allow, rules("Edit", path)...)
	}
	for _, path := range r.Readable {
		allow = append(allow, rules("Read", path)...)
	}
	unconfined := []string{}
	for _, prefix := range r.Commands {
		allow = slices.Concat(allow, inBothShells("Bash("+prefix+")"), inBothShells("Bash("+prefix+" *)"))
		unconfined = append(unconfined, prefix, prefix+" *")
	}
	for _, tool := range []string{"WebFetch", "WebSearch"} {
		if r.Network {
			allow = append(allow, tool)
		} else if !slices.Contains(r.Tools, tool) {
			ask = append(ask, tool)
		}
	}
	for _, name := range r.Hosts {
		if !r.Network {
			allow = append(allow, "WebFetch(domain:"+name+")")
			ask = slices.DeleteFunc(ask, func(tool string) bool { return tool == "WebFetch" }) // which would outweigh it
		}
	}
	readable := r.Having(sandbox.Read)
	if r.Beside != nil {
		readable = append(readable, r.View.Resolve(filepath.Join(r.Dir, prefixFile)))
	}
	files := agent.Object{"allowWrite": r.Writable(), "denyWrite": append([]string{}, r.Frozen...), "denyRead": r.Having(sandbox.Hide), "allowRead": readable}
	if r.Level == task.ReadOnly && !sandbox.Inside(r.Folder, r.Paths...) {
		files["denyWrite"] = []string{r.Folder}
		if !slices.ContainsFunc(r.Paths, func(path string) bool { return sandbox.Inside(path, r.Folder) }) {
			ask = append(ask, rules("Edit", r.Folder)...)
		}
	}
	settings := agent.Object{}
	switch {
	case r.Level == task.Full:
		allow = append(allow, "Bash", "Read", "Edit", "Write")
	case !r.NoSandbox:
		allow = append(allow, "Bash") // or it asks about any line with a loop, sandboxed though it is
		network := agent.Object{"allowLocalBinding": true, "allowedDomains": append([]string{}, r.Hosts...)}
		if r.Network {
			network["allowedDomains"] = []string{"*"}
		}
		withheld := []agent.Object{}
		for _, name := range r.Withheld {
			if !strings.ContainsFunc(name, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) { // it would reject the settings
				withheld = append(withheld, agent.Object{"name": name, "mode": "deny"})
			}
		}
		settings["sandbox"] = agent.Object{
			"enabled": true, "failIfUnavailable": true, "autoAllowBashIfSandboxed": true, "allowUnsandboxedCommands": false,
			"excludedCommands": unconfined, "filesystem": files, "network": network, "credentials": agent.Object{"envVars": withheld},
			"enableWeakerNetworkIsolation": r.Connects(), // opens macOS's trustd, without which Go programs accept no certificate
		}
	}
	settings["permissions"] = agent.Object{"allow": allow, "ask": ask, "deny": deny, "additionalDirectories": folders}
	return settings
}

// inBothShells adds to a rule for Bash its twin for PowerShell, which is a tool of its own and the usual one on Windows.
func inBothShells(rule string) []string {
	if rest, ok := strings.CutPrefix(rule, "Bash"); ok && (rest == "" || rest[0] == '(') {
		return []string{rule, "PowerShell" + rest}
	}
	return []string{rule}
}

// rules covers a path and all below it. Rules are patterns as in .gitignore, with
// two slashes for the root and a Windows drive as its first folder.
func rules(tool, path string) []string {
	if drive := filepath.VolumeName(path); len(drive) == 2 {
		path = "/" + strings.ToLower(drive[:1]) + path[2:]
	}
	pattern := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(filepath.ToSlash(path))
	return []string{tool + "(/" + pattern + ")", tool + "(/" + pattern + "/**)"}
}
