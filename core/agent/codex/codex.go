// Package codex is the adapter for Codex.
package codex

import (
	"runtime"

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
	const signIn, guarded = "codex login", ".git .codex .agents .aws"
	return agent.Traits{
		Name: "codex", Title: "Codex", Install: "npm install -g @openai/codex",
		SignInCommand: signIn, SignIn: message.New("agent.sign-in", signIn, apiKey),
		Tokens: true, Journal: "sessions/*/*/*/rollout-*-{{session}}.jsonl", Guidance: []string{"AGENTS.md"},
		Skills:   []string{".agents/skills", ".codex/skills"},
		Commands: agent.Commands{User: []string{"prompts"}, Ending: ".md", Marks: item.Marks{All: "$ARGUMENTS", Words: true, First: 1}},
		Version:  agent.Version{Oldest: "0.164.0", Pattern: `codex(?:-cli)? (\d+\.\d+\.\d+)`},
		Hosts:    true, ReadOnlyPaths: true, Bypass: []string{"danger-full-access", "--yolo"},
		Files: sandbox.AgentFiles{
			Home:     "$CODEX_HOME ~/.codex",
			Stores:   `$agent/history.jsonl ~/.codex/auth.json ~/.codex/.credentials.json ~/.codex/shell_snapshots $CODEX_HOME/auth.json $CODEX_HOME/shell_snapshots`,
			Settings: "$agent/config.toml",
		},
		Sandbox: &agent.Sandbox{Bundled: true, Flat: true, Litter: guarded, GitLitter: guarded, IgnoreLitter: true},
	}
}

// Fit implements agent.Adapter.
func (Adapter) Fit(r agent.Request, _ *sandbox.Sandbox) error { return fit(r, runtime.GOOS) }

// fit refuses a round in which Codex could do nothing. On Windows only its elevated sandbox can hide a
// path, and with another or none it refuses every command. Errand does not switch that one on, since
// its first start asks for an administrator.
func fit(r agent.Request, system string) error {
	if system != "windows" || r.Level == task.Full {
		return nil
	}
	if kind := readConfig(r).Windows.Sandbox; kind == "" || kind == "unelevated" {
		return message.Error("agent.codex-not-elevated")
	}
	return nil
}

// Dialect implements agent.Adapter.
func (Adapter) Dialect() agent.Dialect { return &dialect{} }
