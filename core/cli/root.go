package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func (c *cli) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // a double click on Windows opens the board
	var version bool
	root := &cobra.Command{
		Use: "errand",
		Long: `Errand runs AI coding agents and plain commands while you are away.
On its own, errand opens the board, and starts the desktop app if needed.`,
		Example: `  errand add --check "go test ./..." "Fix the flaky login test"
  errand add --name backup --cron "0 3 * * *" -- restic backup .
  errand ls
  errand digest`,
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: subcommandOnly,
		RunE: c.verb(func([]string) error {
			if version {
				return c.print(map[string]string{"version": host.Version}, func() { c.line("errand " + host.Version) })
			}
			return c.open(ops.Place{})
		}),
	}
	c.declareJSON(root)
	root.Flags().BoolVarP(&version, "version", "v", false, "print the version")
	root.SetFlagErrorFunc(suggestFlag)
	c.addVerbs(root)
	// cobra's own two verbs would answer a typo with their help, and exit 0.
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, verb := range root.Commands() {
		switch verb.Name() {
		case "completion":
			verb.Args, verb.RunE = subcommandOnly, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
			bash, _, _ := verb.Find([]string{"bash"})
			bash.Long, bash.RunE = "Print the completion script for Bash. Load it with: source <(errand completion bash)", c.bashCompletion
		case "help":
			verb.Args = func(_ *cobra.Command, args []string) error {
				if found, rest, _ := root.Find(args); found == root {
					return subcommandOnly(root, rest)
				}
				return nil
			}
		}
	}
	return root
}

func (c *cli) declareJSON(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&c.json, "json", false, "print the result, or the error, as JSON")
}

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

const anyNumber = -1

// takes checks the number of arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := cmd.Parent().CommandPath() + " " + cmd.Use
		switch {
		case len(args) < least:
			return message.Error("usage.missing-argument", usage)
		case most != anyNumber && len(args) > most:
			return message.Error("usage.extra-argument", message.Quote(args[most], 40), usage)
		}
		return nil
	}
}

// onTask finishes a verb whose first argument names a task: it completes that name, and
// suggests one when it is misspelt.
func (c *cli) onTask(cmd *cobra.Command, work func(args []string) error) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = takes(1, 1)
	}
	cmd.RunE = c.verb(func(args []string) error {
		if err := work(args); len(args) == 0 {
			return err
		} else if err != nil {
			return c.suggestTask(args[0], err)
		}
		return nil
	})
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 && !strings.Contains(cmd.Use, "NAME...") {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return c.completeTasks(cmd, args, typed)
	}
	return cmd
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

// forCompletion readies the client for a shell that must not be kept waiting.
func (c *cli) forCompletion() (done func()) {
	c.ctx, done = context.WithTimeout(c.ctx, 2*time.Second)
	_ = c.connect() // without a home there is simply nothing to offer
	return done
}

func (c *cli) completeTasks(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	defer c.forCompletion()()
	query := ops.TaskQuery{Archived: "also", Order: "name"}
	switch cmd.Name() {
	case "restore":
		query.Archived = "only"
	case "approve":
		query.Filter = "approval"
	case "archive", "pause", "resume", "skip", "unskip", "stop":
		query.Archived = "no"
	}
	page, _ := call(c, ops.TaskRows, query)
	for _, row := range page.Rows {
		if strings.HasPrefix(row.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(row.Name, cleanLine(row.Title)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// offer completes a flag. That fails only for a flag that is not declared.
func (c *cli) offer(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if c.inApp { // cobra would keep it for good
		return
	}
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err)
	}
}

func choices(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}
