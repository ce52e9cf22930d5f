package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onTasks, 60, (*cli).approve)

func (c *cli) approve() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "approve NAME", Short: "Let a task from an assistant run",
		Long: "Show a task that an assistant made or changed over MCP, and let it run. On a terminal you are asked first.",
		Example: `  errand ls --filter approval
  errand approve nightly`,
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return c.onTask(cmd, func(args []string) error {
		t, err := call(c, ops.TaskGet, ops.Name{Name: args[0]})
		if err != nil {
			return err
		}
		if !t.NeedsApproval {
			return c.print(t.Task, func() { c.say("cli.needs-no-approval", t.Name) })
		}
		if !c.json {
			c.drawTask(&t, false, true)
			if c.line(""); !yes {
				if err := c.confirm("cli.confirm-approve"); err != nil {
					return err
				}
			}
		}
		// With UpdatedAt, what is approved is what was shown.
		return ask(c, ops.TaskApprove, ops.Approval{Name: t.ID, UpdatedAt: t.UpdatedAt}, func(t task.Task) { c.announce("cli.approved", &t) })
	})
}
