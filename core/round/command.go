package round

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/task"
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
			}{fillArguments(text, arguments, commands), agent.ContainsAny(text, "!`", "!{", "@{")})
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

// fillArguments goes through the text once, so that an argument is never read as a placeholder.
func fillArguments(text, arguments string, commands agent.Commands) string {
	pattern := regexp.QuoteMeta(commands.Arguments)
	if commands.Ending == ".md" {
		pattern += `(?:\[\d\])?|\$\d\b`
	}
	placeholder := regexp.MustCompile(pattern)
	if !placeholder.MatchString(text) {
		return paragraphs(text, arguments)
	}
	var words []string
	for _, found := range regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(arguments, -1) {
		words = append(words, found[1]+found[2]+found[3])
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if found == commands.Arguments {
			return arguments
		}
		n, _ := strconv.Atoi(strings.Trim(strings.TrimPrefix(found, commands.Arguments), "$[]"))
		if commands.Numbered {
			n--
		}
		if n < 0 || n >= len(words) {
			return ""
		}
		return words[n]
	})
}

// skills lists those of the project's that the CLI passes over in a folder that is not trusted.
func skills(req *agent.Request) string {
	if req.Trust {
		return ""
	}
	type skill struct{ Name, Description, Path string }
	var list []skill
	for _, below := range req.Traits().Skills {
		for _, file := range req.ProjectFiles(below, "SKILL.md") {
			fields, _ := agent.SplitFrontMatter(file.Data)
			name, _ := fields["name"].(string)
			description, _ := fields["description"].(string)
			list = append(list, skill{task.OneLine(agent.Head(cmp.Or(name, filepath.Dir(file.Name)), 100)), task.OneLine(agent.Head(description, 1024)), file.Path})
		}
	}
	if len(list) == 0 {
		return ""
	}
	return render("skills", list)
}
