package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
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
