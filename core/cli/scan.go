package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onApp, 90, (*cli).scan)

func (c *cli) scan() *cobra.Command {
	return &cobra.Command{
		Use: "scan", Short: "Take the files in the inbox now", Args: takes(0, 0),
		Long:    "Look at the inbox, and return once its files are accepted or rejected.\nErrand notices files by itself, except on some network drives.",
		Example: "  cp report.md ~/.errand/inbox/ && errand scan && errand wait report",
		RunE: c.verb(func([]string) error {
			return ask(c, ops.InboxScan, ops.None{}, func(ops.None) { c.say("cli.scanned") })
		}),
	}
}
