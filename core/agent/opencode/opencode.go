// Package opencode is the adapter for OpenCode.
package opencode

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"errand/core/agent"
	"errand/core/item"
	"errand/core/message"
	"errand/core/sandbox"
)

// Adapter implements agent.Adapter.
type Adapter struct{}

// Traits implements agent.Adapter.
func (Adapter) Traits() agent.Traits {
	const signIn = "opencode auth login"
	return agent.Traits{
		Name: "opencode", Title: "OpenCode", Install: "npm install -g opencode-ai",
		SignInCommand: signIn, SignIn: message.New("agent.sign-in-provider", signIn),
		Cost: true, Tokens: true, Guidance: []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"},
		Hosts: true, ReadOnlyPaths: true, Sandbox: &agent.Sandbox{Borrowed: true, Grants: true}, Bypass: []string{"--auto", "--yolo"},
		Config:  slices.Concat(named("opencode", "."), named(".opencode", ".")),
		Version: agent.Version{Oldest: "1.18.33", Pattern: agent.BareVersion},
		Skills:  []string{".opencode/skills", ".opencode/skill"},
		Commands: agent.Commands{
			Project: []string{".opencode/commands", ".opencode/command"}, User: []string{"commands", "command"}, Ending: ".md", Marks: item.Marks{All: "$ARGUMENTS", Words: true, First: 1},
		},
		Files: sandbox.AgentFiles{Home: "$config/opencode", Stores: "$data/opencode/auth.json $data/opencode/mcp-auth.json", Settings: "$agent/opencode.json*"},
	}
}

// Fit keeps OpenCode out of a folder that has plugins of its own, unless that is trusted:
// version 1.19 runs them whatever it is told.
func (Adapter) Fit(r agent.Request, _ *sandbox.Sandbox) error {
	for _, folder := range r.Ancestry() {
		if r.Trust || folder == r.UserHome {
			continue
		}
		found := r.View.Glob(folder, ".opencode/plugin*/*")
		for _, path := range slices.Concat(inProject("opencode", folder), inProject("tui", folder)) {
			if bytes.Contains(r.View.ReadFile(path), []byte(`"plugin`)) {
				found = append(found, path)
			}
		}
		if len(found) > 0 {
			return message.Error("agent.folder-plugins", r.Traits().Title, found[0])
		}
	}
	return nil
}

// Dialect implements agent.Adapter.
func (Adapter) Dialect() agent.Dialect { return dialect{} }

// dataFolder is where OpenCode keeps its sign-ins and sessions.
func dataFolder(r agent.Request) string {
	return filepath.Join(cmp.Or(r.Getenv("XDG_DATA_HOME"), filepath.Join(r.UserHome, ".local", "share")), "opencode")
}
