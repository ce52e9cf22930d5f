package codex

import (
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
)

// userConfig is what a round must know of the user's own config.toml.
type userConfig struct {
	Servers   map[string]program  `toml:"mcp_servers"`
	Providers map[string]provider `toml:"model_providers"`
	Provider  string              `toml:"model_provider"`
	Keeps     string              `toml:"cli_auth_credentials_store"`
	Plugins   map[string]struct{ Enabled bool }
	Notify    []string
	Windows   struct{ Sandbox string }
	Hooks     agent.Object
	Features  agent.Object
	Variables struct {
		Exclude []string
		Filters map[string]string // takes the place of that list
	} `toml:"shell_environment_policy"`
}

type provider struct {
	Auth       program
	Key        string `toml:"env_key"`
	UsesSignIn bool   `toml:"requires_openai_auth"`
}

type program struct {
	Command string
	Args    []string
}

func readConfig(r agent.Request) (c userConfig) {
	_ = toml.Unmarshal(r.View.ReadFile(filepath.Join(r.Home, "config.toml")), &c) // a bad file is for Codex to complain about
	return c
}
