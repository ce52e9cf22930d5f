// Package claude is the adapter for Claude Code.
package claude

import (
	"path/filepath"

	"errand/core/agent"
	"errand/core/item"
	"errand/core/message"
	"errand/core/sandbox"
	"errand/core/task"
)

// Adapter implements agent.Adapter.
type Adapter struct{}

// Traits implements agent.Adapter.
func (Adapter) Traits() agent.Traits {
	const signIn = "claude auth login"
	return agent.Traits{
		Name: "claude", Title: "Claude Code", Install: "npm install -g @anthropic-ai/claude-code",
		SignInCommand: signIn, SignIn: message.New("agent.sign-in", signIn, apiKey),
		Cost: true, Tokens: true, Interrupt: true, ShowsRetries: true,
		SystemPrompt: true, Guidance: []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/rules/"},
		Config: []string{".claude-plugin", ".claude.json"}, Instructions: "CLAUDE",
		Commands: agent.Commands{Project: []string{".claude/commands"}, Ending: ".md", Marks: item.Marks{All: "$ARGUMENTS", Words: true}},
		Version:  agent.Version{Oldest: "2.1.287", Pattern: `(\d+\.\d+\.\d+)\S* \(Claude Code\)`},
		Hosts:    true, WebByHost: true, ReadOnlyPaths: true, Bypass: []string{"bypassPermissions"},
		Files: sandbox.AgentFiles{
			Home: "$CLAUDE_CONFIG_DIR ~/.claude",
			Stores: `~/.claude.json ~/.claude.json.backup $agent/backups $agent/history.jsonl ~/.claude/.credentials.json
				$CLAUDE_CONFIG_DIR/.credentials.json $CLAUDE_CONFIG_DIR/.claude.json`,
			Settings: `$agent/settings.json $agent/settings.local.json $config/Claude/claude_desktop_config.json $support/Claude/claude_desktop_config.json`,
		},
		Sandbox: &agent.Sandbox{
			Needs: []string{"socat"}, Nests: true, Grants: true, ChecksPaths: true, OwnLocalhost: true,
			Devices: ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc",
			Litter: `.claude/.cc-writes .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles .claude/routines
				.claude/scheduled_tasks.json .claude/settings.json .claude/settings.local.json .claude/skills .claude/workflows .claude`,
			GitLitter: `config.lock config.worktree NOTES_MERGE_WORKTREE glab-cli modules remotes branches worktrees objects/info/alternates
				info/.claude-sandbox-noreplace objects/info/.claude-sandbox-noreplace objects/info/commit-graphs/.claude-sandbox-noreplace objects/info/commit-graphs
				lfs/.claude-sandbox-noreplace lfs/tmp/.claude-sandbox-noreplace lfs/tmp lfs`,
		},
	}
}

// Fit hides the secrets that Claude Code itself brings into a round: the variables in its
// settings, its backups of its sign-in, and its snapshot of a profile's aliases and functions.
func (Adapter) Fit(r agent.Request, box *sandbox.Sandbox) error {
	if r.Level == task.Full {
		return nil
	}
	var own struct{ Env map[string]string }
	agent.Decode(r.View.ReadFile(filepath.Join(r.Home, "settings.json")), &own)
	box.WithholdSecrets(own.Env)
	box.Hide(filepath.Join(r.Home, "backups"))
	if box.ShellKeepsSecret() {
		box.Hide(filepath.Join(r.Home, "shell-snapshots"))
	}
	return nil
}

// Dialect implements agent.Adapter.
func (Adapter) Dialect() agent.Dialect { return &dialect{} }
