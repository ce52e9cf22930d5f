package agent

import (
	"slices"
	"strings"

	"errand/core/lazy"
	"errand/core/task"
)

var placeholder = lazy.Regexp(`\{\{\w+\}\}`)

// SplitTemplate reads the arguments of a preset, or of a task's cli.
func SplitTemplate(template string) ([]string, error) {
	if template == "" {
		return nil, nil
	}
	words, err := task.SplitWords(template)
	if err != nil {
		return nil, task.RefuseField("cli", "agent.bad-template", err)
	}
	known := []string{"{{prompt}}", "{{workdir}}", "{{title}}", "{{taskId}}", "{{session}}", "{{scheduledFor}}"}
	for _, found := range placeholder().FindAllString(template, -1) {
		if !slices.Contains(known, found) {
			return nil, task.RefuseField("cli", "agent.bad-placeholder", task.Shorten(found, 40), strings.Join(known, ", "))
		}
	}
	return words, nil
}

func hasPrompt(word string) bool { return strings.Contains(word, "{{prompt}}") }

// fill replaces placeholders in one pass, so that their values are never read again.
func (r Request) fill(words []string) []string {
	replacer := strings.NewReplacer("{{prompt}}", r.Prompt, "{{workdir}}", r.Folder, "{{title}}", r.Title,
		"{{taskId}}", r.TaskID, "{{session}}", r.Session, "{{scheduledFor}}", r.ScheduledFor)
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = replacer.Replace(word)
	}
	return filled
}

// OwnArgs fills in the template for a CLI with an adapter, less what the adapter says
// itself: the given words, the given flags with their values, and the session. The word
// with the prompt is given apart, since it must come last.
func (r Request) OwnArgs(words, flags []string) (args, prompt []string) {
	for i := 0; i < len(r.Args); i++ {
		word := r.Args[i]
		name, _, joined := strings.Cut(word, "=")
		switch {
		case slices.Contains(words, word), strings.Contains(word, "{{session}}"), r.Attended && hasPrompt(word):
		case slices.Contains(flags, name):
			if !joined {
				i++
			}
		case i+1 < len(r.Args) && r.Args[i+1] == "{{session}}" && slices.Contains([]string{"--resume", "-r", "resume", "--session", "-s", "--session-id"}, word):
		case hasPrompt(word) && !strings.HasPrefix(word, "-"):
			prompt = append(prompt, word)
		default:
			args = append(args, word)
		}
	}
	return r.fill(args), r.fill(prompt)
}
