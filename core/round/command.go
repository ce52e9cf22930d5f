package round

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
	"errand/core/agent/builtin"
)

// ownCommand gives a prompt that is a slash command as the CLI is to get it, if that runs such
// commands itself. All that followed it would be taken for its arguments.
func ownCommand(req *agent.Request, prompt string) string {
	commander, can := req.Adapter.(agent.Commander)
	name, arguments, ok := agent.ReadCommand(prompt)
	if !can || !ok || strings.Contains(name, "/") { // that is a path
		return ""
	}
	return strings.TrimSpace("/" + commander.CommandName(*req, name) + " " + arguments)
}

// expandCommand gives the text of a slash command for a CLI that would not run it, and any other
// prompt as it is. Another CLI's command will do, so that a fallback can take the task over.
// Nothing in the file is run: its shell lines are left to the agent, within its access.
func expandCommand(req *agent.Request, prompt string) string {
	name, arguments, ok := agent.ReadCommand(prompt)
	if !ok || req.Adapter == agent.Plain {
		return prompt
	}
	for i, adapter := range slices.Concat([]agent.Adapter{req.Adapter}, builtin.All) {
		commands := adapter.Traits().Commands
		file := strings.ReplaceAll(name, ":", "/") + commands.Ending
		if !filepath.IsLocal(file) {
			break
		}
		var data []byte
		for _, folder := range req.ProjectFolders() {
			for _, below := range commands.Project {
				data = orElse(data, req.ReadProject(filepath.Join(folder, below, file)))
			}
		}
		for _, below := range commands.User {
			if i == 0 {
				data = orElse(data, req.View.ReadFile(filepath.Join(req.Home, below, file)))
			}
		}
		if text := commandText(data, commands); text != "" {
			return render("command", struct {
				Text   string
				Embeds bool
			}{commands.Marks.Fill(text, arguments), agent.ContainsAny(text, "!`", "!{", "@{")})
		}
	}
	return prompt
}

func orElse(first, second []byte) []byte {
	if len(first) > 0 {
		return first
	}
	return second
}

func commandText(data []byte, commands agent.Commands) string {
	if commands.Ending == ".toml" {
		var command struct{ Prompt string }
		_ = toml.Unmarshal(data, &command) // then there is no such command
		return strings.TrimSpace(command.Prompt)
	}
	_, body := agent.SplitFrontMatter(data)
	return strings.TrimSpace(body)
}
