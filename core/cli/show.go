package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

var _ = register(onTasks, 30, (*cli).show)

func (c *cli) show() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Show a task", SuggestFor: []string{"get", "view", "info"},
		Example: `  errand show nightly --all
  errand show nightly --json | jq .lastRun.state`,
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "also show the fields that have their default")
	return c.onTask(cmd, func(args []string) error {
		return ask(c, ops.TaskGet, ops.Name{Name: args[0]}, func(t ops.TaskDetail) { c.drawTask(&t, all, false) })
	})
}

// drawTask puts a task's prose after its fields, or before them for someone who is to
// judge it, so that no amount of text can push a command off the screen.
func (c *cli) drawTask(t *ops.TaskDetail, all, proseFirst bool) {
	facts, fields, own := c.standing(t), t.Effective.Patch(), t.Patch()
	var prose, scripts []string
	for _, field := range task.Fields() {
		value, isSet := own[field.Name]
		shade := plain
		if !isSet && (all || field.Name == "agent" || field.Name == "access" || field.Name == "timezone" && t.Cron+t.Effective.Deadline != "") {
			value, shade = fields[field.Name], dim
		}
		if field.Name == "command" && isSet {
			value = t.Spec.CommandLine()
		}
		if value == nil || field.Name == "name" || field.Name == "title" || field.Name == "workdir" && value == t.Folder {
			continue
		}
		label := field.Key
		for _, line := range valueLines(value) {
			switch line = reveal(line); {
			case field.Name == "prompt" || field.Name == "description":
				prose = append(prose, c.block(field.Key, line))
			case strings.Contains(line, "\n"):
				scripts = append(scripts, c.block(field.Key, line))
			default:
				facts.fact(label, cell{line, shade})
				label = ""
			}
		}
	}
	if proseFirst {
		for _, block := range prose {
			c.line(block + "\n")
		}
		prose = nil
	}
	c.draw(facts)
	for _, block := range append(scripts, prose...) {
		c.line("\n" + block)
	}
}

// standing lists what a task is called, and where it stands.
func (c *cli) standing(t *ops.TaskDetail) *table {
	facts := newFacts()
	facts.fact(c.words("listing.fact-name"), cell{t.Name, bold})
	facts.fact(c.words("listing.fact-title"), text(taskfile.Definition(t.Spec).Title))
	facts.fact(c.words("listing.fact-state"), cell{c.flagsOf(&t.Task), yellow})
	if !t.Paused && !t.Archived {
		facts.fact(c.words("listing.fact-next-run"), text(c.moment(t.NextRunAt)))
	}
	facts.fact(c.words("listing.fact-skips"), text(c.moment(t.SkipAt)))
	if poll := t.Poll; poll != nil {
		facts.fact(c.words("item.last-poll"), text(c.words("common.about", c.relative(poll.At), poll.Phrase)))
	}
	if run := t.LastRun; run != nil {
		state := c.outcome(run.State, run.Verdict())
		state.text = c.words("listing.state-and-time", state.text, c.relative(began(run)))
		facts.fact(c.words("listing.fact-last-run"), state)
		facts.fact("", text(c.in(run.Says())))
		detail, _ := call(c, ops.RunGet, ops.RunRef{Run: run.ID}) // the task is worth showing without it
		for _, delivery := range detail.Deliveries {
			label := "listing.fact-its-webhook"
			if delivery.Channel != "" {
				label = "listing.topic-channel"
			}
			facts.fact(c.words(label), c.delivery(delivery))
		}
	}
	facts.fact(c.words("listing.fact-folder"), text(t.Folder))
	return facts
}

// block is text of several lines, indented under its label.
func (c *cli) block(label, text string) string {
	return c.screen.paint(dim, label) + strings.ReplaceAll("\n"+strings.TrimRight(cleanText(text), "\n"), "\n", "\n  ")
}

// reveal shows what cleanText would drop or a terminal would not draw. In a definition
// even a colour code matters: the semicolon inside it ends a shell command.
func reveal(text string) string {
	return strings.Map(func(r rune) rune {
		const nonJoiner, joiner = '\u200c', '\u200d' // parts of ordinary words and emoji
		switch {
		case r == '\x1b':
			return '␛'
		case unicode.Is(unicode.Cf, r) && r != nonJoiner && r != joiner:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (c *cli) flagsOf(t *task.Task) string {
	var flags []message.Phrase
	add := func(on bool, code message.Code) {
		if on {
			flags = append(flags, message.New(code))
		}
	}
	add(t.Archived, "listing.archived")
	add(t.NeedsApproval, "listing.needs-approval")
	add(t.Paused, "listing.paused")
	return c.in(message.List(flags...))
}

// valueLines words a field's value, a line for each item.
func valueLines(value any) []string {
	switch v := value.(type) {
	case []string:
		return v
	case map[string]string:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, name+"="+v[name])
		}
		return pairs
	case task.CLI:
		return []string{joined(" ", v.Command, v.Args)}
	}
	return []string{fmt.Sprint(value)}
}
