package round

import (
	"strings"

	"errand/core/agent"
	"errand/core/item"
	"errand/core/lazy"
	"errand/core/outcome"
)

// withItem fills in a prompt's arguments, and puts the item after it. Only the user's own words
// may become part of the task without being marked as data.
func withItem(prompt string, given *outcome.Given) string {
	if given.Item == "" {
		return prompt
	}
	quote := inert
	if given.ItemTyped {
		quote = strings.Clone
	}
	filled, whole := item.Fill(prompt, given.Item, quote)
	_, _, isCommand := agent.ReadCommand(prompt)
	if isCommand && given.ItemTyped && filled == prompt {
		return strings.TrimSpace(prompt) + " " + given.Item // as the user would type it
	}
	if strings.HasPrefix(strings.TrimSpace(filled), "/") && !isCommand {
		filled = "# The task\n\n" + filled // a CLI would take a path at the start for a command of its own
	}
	if whole && given.ItemTyped {
		return filled
	}
	return paragraphs(filled, render("item", asData("item", given.Item)))
}

// asData marks others' text, so that it can neither end the mark nor have a file attached.
func asData(name, text string) string {
	text = strings.ReplaceAll(inert(strings.ReplaceAll(text, "\x00", "")), "</data", `<\/data`)
	return `<data name="` + name + `">` + "\n" + strings.ToValidUTF8(text, "\uFFFD") + "\n</data>"
}

// mention matches an @ before a path that may lead out of the working folder, or to a hidden file.
var mention = lazy.Regexp(`@(?:[/\\~."']|\w:[/\\]|[^\s@]*\.\.)`)

// inert keeps others' text from having a file attached. Agent CLIs do that for @PATH anywhere in a
// prompt, before the model has seen that the text is only data.
func inert(text string) string { return mention().ReplaceAllString(text, `\$0`) }
