package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// subcommandOnly refuses a word that names none of a command's verbs.
func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, verb := range cmd.Commands() {
		names = append(names, verb.Name())
	}
	likely := task.Closest(args[0], slices.Values(names))
	if similar := cmd.SuggestionsFor(args[0]); likely == "" && len(similar) > 0 {
		likely = similar[0]
	}
	return task.Refusal(task.Invalid, didYouMean(message.New("usage.unknown-command", message.Quote(args[0], 40)), likely))
}

func suggestFlag(cmd *cobra.Command, err error) error {
	if said := err.Error(); strings.HasPrefix(said, "bad flag syntax") || strings.HasPrefix(said, "unknown shorthand flag: ' '") {
		return message.Error("usage.dash-text")
	}
	if flag, ok := strings.CutPrefix(err.Error(), "flag needs an argument: "); ok {
		return message.Error("usage.flag-needs-value", flag)
	}
	if flag, ok := strings.CutPrefix(err.Error(), "unknown shorthand flag: "); ok {
		return message.Error("usage.unknown-short-flag", flag)
	}
	typed, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: ")
	if !isUnknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	likely := task.Closest(typed, slices.Values(names))
	if field, ok := task.FindField(typed); ok && slices.Contains(names, "--"+field.Key) {
		likely = "--" + field.Key
	}
	return task.Refusal(task.Invalid, didYouMean(message.New("usage.unknown-flag", typed), likely))
}

func didYouMean(refusal message.Phrase, word string) message.Phrase {
	if word == "" {
		return refusal
	}
	return message.New("usage.did-you-mean", refusal, word)
}

func (c *cli) suggestTask(name string, err error) error {
	if !task.HasCode(err, task.NotFound) {
		return err
	}
	page, _ := call(c, ops.TaskRows, ops.TaskQuery{Archived: "also"})
	var names, longer []string
	for _, row := range page.Rows {
		if row.Name == name {
			return err // it is the run that is missing
		}
		if names = append(names, row.Name); name != "" && strings.HasPrefix(row.Name, name) {
			longer = append(longer, row.Name)
		}
	}
	likely := task.Closest(name, slices.Values(names))
	if likely == "" && len(longer) == 1 {
		likely = longer[0]
	}
	if likely == "" {
		return err
	}
	return task.Refusal(task.NotFound, didYouMean(message.New("usage.no-task", message.Quote(name, 80)), likely))
}
