// Package codex is the adapter for Codex.
package codex

import (
	"errand/core/agent"
	"errand/core/message"
	"errand/core/sandbox"
)

// Adapter implements agent.Adapter.
type Adapter struct{}

// Traits implements agent.Adapter.
func (Adapter) Traits() agent.Traits {
	const signIn, guarded = "codex login", ".git .codex .agents .aws"
	return agent.Traits{
		Name: "codex", Title: "Codex", Install: "npm install -g @openai/codex",
		SignInCommand: signIn, SignIn: message.New("agent.sign-in", signIn, apiKey),
		Tokens: true, Journal: "sessions/*/*/*/rollout-*-{{session}}.jsonl", Guidance: []string{"AGENTS.md"},
		Skills: []string{".agents/skills", ".codex/skills"}, Commands: agent.Commands{User: []string{"prompts"}, Ending: ".md", Arguments: "$ARGUMENTS", Numbered: true},
		Version: agent.Version{Oldest: "0.164.0", Pattern: `codex(?:-cli)? (\d+\.\d+\.\d+)`},
		Hosts:   true, ReadOnlyPaths: true, Bypass: []string{"danger-full-access", "--yolo"},
		Files: sandbox.AgentFiles{
			Home:     "$CODEX_HOME ~/.codex",
			Stores:   `$agent/history.jsonl ~/.codex/auth.json ~/.codex/.credentials.json ~/.codex/shell_snapshots $CODEX_HOME/auth.json $CODEX_HOME/shell_snapshots`,
			Settings: "$agent/config.toml",
		},
		Sandbox: &agent.Sandbox{Bundled: true, Flat: true, Litter: guarded, GitLitter: guarded, IgnoreLitter: true},
	}
}

// Fit implements agent.Adapter.
func (Adapter) Fit(agent.Request, *sandbox.Sandbox) error { return nil }

// Dialect implements agent.Adapter.
func (Adapter) Dialect() agent.Dialect { return &dialect{} }
