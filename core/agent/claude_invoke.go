package agent

import (
	_ "embed" // for the script
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/core/sandbox"
	"errand/core/task"
)

//go:embed claude-env.sh
var claudeEnvScript string

func invokeClaude(r Request, call *Invocation) {
	call.add("-p", "--output-format", "stream-json", "--verbose", "--permission-prompts", "none")
	mode := "acceptEdits"
	switch {
	case r.Level == task.ReadOnly:
		mode = "dontAsk"
	case r.Level == task.Full && !r.Superuser: // it refuses this mode to root, who gets allow rules alone
		mode = "bypassPermissions"
	}
	call.option(r, mode, "--permission-mode", "--dangerously-skip-permissions")
	if !r.Trust {
		call.option(r, "user", "--setting-sources")
	}
	call.option(r, r.Model, "--model")
	call.option(r, r.Effort, "--effort")
	if r.MaxUSD > 0 {
		call.add("--max-budget-usd", strconv.FormatFloat(r.MaxUSD, 'f', -1, 64))
	}
	if r.Session != "" {
		call.add("--resume", r.Session)
	}
	own, prompt := r.ownArgs([]string{"-p", "--print", "--verbose"}, []string{"--output-format"})
	if i := slices.Index(own, "--append-system-prompt"); i >= 0 && i+1 < len(own) { // it takes the text or the file, not both
		r.Rules += "\n\n" + own[i+1]
		own = slices.Delete(own, i, i+2)
	}
	call.add("--append-system-prompt-file", call.file(r, "rules.md", r.Rules))
	call.add("--settings", call.file(r, "claude-settings.json", encode(claudeSettings(r))))
	call.add(own...)
	call.addPrompt(prompt)
	if r.Level != task.Full {
		// Else a granted command would start wherever the agent had gone, and placeholders be strewn there.
		call.Env["CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR"] = "1"
	}
	if !r.NoSandbox && r.Level != task.Full {
		call.Env["CLAUDE_ENV_FILE"] = call.file(r, "claude-env.sh", claudeScript(r))
		call.Env["SHLVL"] = "2" // a first bash with a socket for its input reads ~/.bashrc, which may be hidden
	}
}

// claudeScript runs before each command, also before a granted one, which is outside the sandbox.
func claudeScript(r Request) string {
	var lines []string
	if own := r.Getenv("CLAUDE_ENV_FILE"); own != "" {
		lines = append(lines, "[ ! -r "+sandbox.Quote(own)+" ] || . "+sandbox.Quote(own))
	}
	lines = append(lines, `if [ -n "${SANDBOX_RUNTIME-}" ]; then`)
	for _, name := range slices.Sorted(maps.Keys(r.Inner)) {
		lines = append(lines, "export "+name+"="+sandbox.Quote(r.Inner[name]))
	}
	return strings.Join(append(lines, claudeEnvScript, "fi\n"), "\n")
}

// claudeSettings adds to the user's own. An ask rule, unlike a deny rule, leaves the tool
// on offer, so that the refusal is seen and can be lifted.
func claudeSettings(r Request) object {
	allow, ask, deny := append([]string{}, r.Tools...), []string{}, []string{}
	for _, path := range r.Masks() {
		deny = slices.Concat(deny, claudeRules("Read", path), claudeRules("Edit", path))
	}
	folders := append([]string{r.Cache}, r.Paths...)
	if slices.Contains(r.Open, r.Root) {
		folders = append(folders, r.Root)
	}
	for _, path := range r.Hidden {
		if sandbox.Inside(r.Cache, path) && sandbox.Inside(path, r.Folder) { // Errand's home, whose later files no mask names
			ask = slices.Concat(ask, claudeRules("Read", path), claudeRules("Edit", path))
		}
	}
	for _, path := range folders {
		allow = append(allow, claudeRules("Edit", path)...)
	}
	for _, path := range r.Readable {
		allow = append(allow, claudeRules("Read", path)...)
	}
	unconfined := []string{}
	for _, prefix := range r.Commands {
		allow = append(allow, "Bash("+prefix+")", "Bash("+prefix+" *)")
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
	files := object{"allowWrite": r.Writable(), "denyWrite": append([]string{}, r.Frozen...), "denyRead": r.Having(sandbox.Hide), "allowRead": r.Having(sandbox.Read)}
	if r.Level == task.ReadOnly && !sandbox.Inside(r.Folder, r.Paths...) {
		files["denyWrite"] = []string{r.Folder}
		if !slices.ContainsFunc(r.Paths, func(path string) bool { return sandbox.Inside(path, r.Folder) }) {
			ask = append(ask, claudeRules("Edit", r.Folder)...)
		}
	}
	settings := object{}
	switch {
	case r.Level == task.Full:
		allow = append(allow, "Bash", "Read", "Edit", "Write")
	case !r.NoSandbox:
		allow = append(allow, "Bash") // or it asks about any line with a loop, sandboxed though it is
		network := object{"allowLocalBinding": true, "allowedDomains": append([]string{}, r.Hosts...)}
		if r.Network {
			network["allowedDomains"] = []string{"*"}
		}
		withheld := []object{}
		for _, name := range r.Withheld {
			if !strings.ContainsFunc(name, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) { // it would reject the settings
				withheld = append(withheld, object{"name": name, "mode": "deny"})
			}
		}
		settings["sandbox"] = object{
			"enabled": true, "failIfUnavailable": true, "autoAllowBashIfSandboxed": true, "allowUnsandboxedCommands": false,
			"excludedCommands": unconfined, "filesystem": files, "network": network, "credentials": object{"envVars": withheld},
		}
	}
	settings["permissions"] = object{"allow": allow, "ask": ask, "deny": deny, "additionalDirectories": folders}
	return settings
}

// claudeRules covers a path and all below it. Rules are patterns as in .gitignore, with
// two slashes for the root and a Windows drive as its first folder.
func claudeRules(tool, path string) []string {
	if drive := filepath.VolumeName(path); len(drive) == 2 {
		path = "/" + strings.ToLower(drive[:1]) + path[2:]
	}
	pattern := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(filepath.ToSlash(path))
	return []string{tool + "(/" + pattern + ")", tool + "(/" + pattern + "/**)"}
}
