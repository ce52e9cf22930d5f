package opencode

import (
	"path/filepath"
	"slices"

	"errand/core/agent"
	"errand/core/sandbox"
)

// guardPrograms has the user's MCP servers go through r.Beside. OpenCode chooses its formatters and
// language servers itself, from the folder's own modules too, so those are switched off.
func guardPrograms(r agent.Request, config agent.Object) {
	config["formatter"], config["lsp"] = false, false
	files := slices.Concat(homeConfigs(r), []string{r.Getenv("OPENCODE_CONFIG")}, named("opencode", filepath.Join(r.UserHome, ".opencode"), r.Getenv("OPENCODE_CONFIG_DIR")))
	commands := map[string][]string{}
	gather := func(data []byte) { // a later one wins
		var own struct {
			MCP map[string]struct{ Command []string }
		}
		agent.DecodeCommented(data, &own)
		for name, server := range own.MCP {
			if len(server.Command) > 0 {
				commands[name] = server.Command
			}
		}
	}
	for _, file := range files {
		gather(r.View.ReadFile(file))
	}
	gather([]byte(agent.Encode(config)))
	for name, command := range commands {
		server := section(section(config, "mcp"), name)
		server["type"], server["command"] = "local", r.Beside.Start(sandbox.Server, command...)
	}
}
