package codex

import (
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
)

// userConfig is what a round must know of the user's own config.toml.
type userConfig struct {
	Servers   map[string]struct{ Command string } `toml:"mcp_servers"`
	Variables struct {
		Exclude []string
		Filters map[string]string // takes the place of that list
	} `toml:"shell_environment_policy"`
}

func readConfig(r agent.Request) (c userConfig) {
	_ = toml.Unmarshal(r.View.ReadFile(filepath.Join(r.Home, "config.toml")), &c) // a bad file is for Codex to complain about
	return c
}
