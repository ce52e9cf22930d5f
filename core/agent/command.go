package agent

import (
	"errand/core/item"
	"errand/core/lazy"
)

// Commands says where a CLI keeps its slash commands, and how they are written.
type Commands struct {
	Project, User []string // folders below a project's, and below the CLI's own
	Ending        string   // .md, or .toml with the text under "prompt"
	Marks         item.Marks
}

// Commander is the adapter of a CLI that runs a slash command itself, given it as the whole prompt.
type Commander interface {
	// CommandName is what the CLI knows the command by in this round.
	CommandName(r Request, name string) string
}

var slashCommand = lazy.Regexp(`(?s)^\s*/([\pL\pN_][\pL\pN_.:/-]*)(?:\s+(.*?))?\s*$`)

// ReadCommand takes apart a prompt that begins as a slash command does.
func ReadCommand(prompt string) (name, arguments string, ok bool) {
	if found := slashCommand().FindStringSubmatch(prompt); found != nil {
		return found[1], found[2], true
	}
	return "", "", false
}
