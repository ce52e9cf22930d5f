// Package gemini is the adapter for Gemini CLI.
package gemini

import (
	"errand/core/agent"
	"errand/core/item"
	"errand/core/message"
	"errand/core/sandbox"
)

// Adapter implements agent.Adapter.
type Adapter struct{}

// Traits implements agent.Adapter.
func (Adapter) Traits() agent.Traits {
	return agent.Traits{
		Name: "gemini", Title: "Gemini CLI", Install: "npm install -g @google/gemini-cli",
		SignInCommand: "gemini", SignIn: message.New("agent.sign-in-once", "gemini", apiKey),
		Tokens: true, Hosts: true, Sandbox: &agent.Sandbox{Borrowed: true, Grants: true, ChecksPaths: true}, Bypass: []string{"yolo", "--yolo", "-y"},
		Version: agent.Version{Oldest: "0.61.0", Pattern: agent.BareVersion},
		Config:  []string{".geminiignore"}, Instructions: "GEMINI",
		Commands: agent.Commands{Project: []string{".gemini/commands"}, User: []string{"commands"}, Ending: ".toml", Marks: item.Marks{All: "{{args}}"}},
		Files: sandbox.AgentFiles{
			Home:     "$GEMINI_CLI_HOME/.gemini ~/.gemini",
			Stores:   "~/.gemini/oauth_creds.json ~/.gemini/mcp-oauth-tokens.json ~/.gemini/.env $agent/oauth_creds.json $agent/mcp-oauth-tokens.json $agent/.env",
			Settings: "~/.gemini/settings.json $agent/settings.json",
		},
	}
}

// Fit implements agent.Adapter.
func (Adapter) Fit(agent.Request, *sandbox.Sandbox) error { return nil }

// Dialect implements agent.Adapter.
func (Adapter) Dialect() agent.Dialect { return &dialect{} }
