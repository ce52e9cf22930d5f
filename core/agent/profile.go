// Package agent knows the coding-agent CLIs: how to call each one, and how to read what
// it prints as one common stream of events. It does no I/O.
package agent

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"errand/core/settings"
	"errand/core/task"
)

// The adapters. A program with none of them is read as plain text.
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	OpenCode = "opencode"
	Plain    = ""
)

// Profile is an agent's name resolved to what runs.
type Profile struct {
	Name    string
	Command string
	Args    []string // the template, split but not filled in
	Adapter string
	Model   string
	Effort  string
}

// Resolve applies the settings, and then the task's own fields, to spec's agent.
func Resolve(spec task.Spec, s *settings.Settings) (Profile, error) {
	name := cmp.Or(spec.Agent, Claude)
	preset, known := s.Agents[name]
	if slices.Contains(settings.BuiltInAgents, name) {
		preset.Adapter, known = cmp.Or(preset.Adapter, adapterOf(preset.Command), name), true
	}
	cli := task.Value(spec.CLI)
	if cli.Command != "" && cli.Command != preset.Command {
		preset, known = settings.Agent{Command: cli.Command}, true
	}
	if !known {
		names := slices.Concat(settings.BuiltInAgents, slices.Collect(maps.Keys(s.Agents)))
		slices.Sort(names)
		return Profile{}, task.FieldErrorf("agent", "%.40q is not an agent or a preset; choose from %s", name, strings.Join(slices.Compact(names), ", "))
	}
	p := Profile{
		Name: name, Command: cmp.Or(preset.Command, preset.Adapter), Adapter: cmp.Or(preset.Adapter, adapterOf(preset.Command)),
		Model: cmp.Or(spec.Model, preset.Model), Effort: cmp.Or(spec.Effort, preset.Effort),
	}
	if p.Command == "" {
		return p, task.FieldErrorf("agent", "the preset %q names no program; set agents.%s.command", name, name)
	}
	var err error
	p.Args, err = splitTemplate(cmp.Or(cli.Args, preset.Args))
	return p, err
}

// adapterOf knows the four CLIs by their program's name, under any system's spelling.
func adapterOf(command string) string {
	name := strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:])
	for _, suffix := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if slices.Contains(settings.BuiltInAgents, name) {
		return name
	}
	return Plain
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\w+\}\}`) })

func splitTemplate(template string) ([]string, error) {
	if template == "" {
		return nil, nil
	}
	words, err := task.SplitWords(template)
	if err != nil {
		return nil, task.FieldErrorf("cli", "the argument template cannot be read: %v", err)
	}
	known := []string{"{{prompt}}", "{{workdir}}", "{{title}}", "{{taskId}}", "{{session}}", "{{scheduledFor}}"}
	for _, found := range placeholder().FindAllString(template, -1) {
		if !slices.Contains(known, found) {
			return nil, task.FieldErrorf("cli", "%.40s is not a placeholder; use %s", found, strings.Join(known, ", "))
		}
	}
	return words, nil
}

// Traits is what sets a CLI apart, other than its command line and events.
type Traits struct {
	Title   string
	Install string // the command that installs it
	SignIn  string // what to do when it is not signed in
	Cost    bool   // it reports dollars
	Tokens  bool
	Hosts   bool // it can keep a run to certain hosts
	// The placeholders that its sandbox may leave in a working folder, and in a git folder.
	Litter, GitLitter []string
	// Devices are names in a working folder that its sandbox fills with a device, if they are free.
	Devices []string
}

// Traits describes the profile's CLI.
func (p Profile) Traits() Traits {
	switch p.Adapter {
	case Claude:
		return Traits{
			Title: "Claude Code", Install: "npm install -g @anthropic-ai/claude-code", Cost: true, Tokens: true,
			SignIn:  "run `claude auth login` or set a valid ANTHROPIC_API_KEY",
			Hosts:   true,
			Devices: strings.Fields(".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc"),
			Litter: strings.Fields(`.claude/.cc-writes .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles .claude/routines
				.claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json .claude/skills .claude/workflows .claude`),
			GitLitter: strings.Fields(`config.lock config.worktree NOTES_MERGE_WORKTREE glab-cli modules remotes branches worktrees objects/info/alternates
				info/.claude-sandbox-noreplace objects/info/.claude-sandbox-noreplace objects/info/commit-graphs/.claude-sandbox-noreplace objects/info/commit-graphs
				lfs/.claude-sandbox-noreplace lfs/tmp/.claude-sandbox-noreplace lfs/tmp lfs`),
		}
	case Codex:
		guarded := []string{".git", ".codex", ".agents", ".aws"}
		return Traits{
			Title: "Codex", Install: "npm install -g @openai/codex", Tokens: true,
			SignIn: "run `codex login` or set a valid CODEX_API_KEY",
			Hosts:  true, Litter: guarded, GitLitter: guarded,
		}
	case Gemini:
		return Traits{
			Title: "Gemini CLI", Install: "npm install -g @google/gemini-cli", Tokens: true,
			SignIn: "run `gemini` once to sign in or set a valid GEMINI_API_KEY",
		}
	case OpenCode:
		return Traits{
			Title: "OpenCode", Install: "npm install -g opencode-ai", Cost: true, Tokens: true,
			SignIn: "run `opencode auth login` or set a valid key for the provider",
		}
	default:
		return Traits{Title: p.Command[strings.LastIndexAny(p.Command, `/\`)+1:]}
	}
}

// Remedy says what to do when the profile's program cannot be found.
func (p Profile) Remedy() string {
	point := "give its full path with `errand config set agents." + p.Name + ".command PATH`"
	switch {
	case p.Name == settings.CustomAgent:
		return "correct the task's cli"
	case p.Adapter == Plain:
		return point
	default:
		return "install it with `" + p.Traits().Install + "`, or " + point
	}
}
