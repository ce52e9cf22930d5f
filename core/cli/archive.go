package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onTasks, 70, (*cli).archive)

func (c *cli) archive() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "archive NAME...", Short: "Put tasks away, keeping their history", Args: takes(1, anyNumber),
		Example: "  errand archive old-report",
	}, c.act(ops.TaskArchive, "cli.archived"))
}

var _ = register(onTasks, 80, (*cli).restore)

func (c *cli) restore() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore NAME...", Short: "Bring tasks back from the archive", Args: takes(1, anyNumber), SuggestFor: []string{"unarchive"},
		Example: "  errand ls --archived\n  errand restore old-report",
	}
	requeue := cmd.Flags().Bool("requeue", false, "also queue again the runs that archiving stopped")
	return c.onTask(cmd, func(names []string) error {
		if *requeue {
			return c.act(ops.TaskUndoArchive, "cli.restored")(names)
		}
		return c.act(ops.TaskRestore, "cli.restored")(names)
	})
}
