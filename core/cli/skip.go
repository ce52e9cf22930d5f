package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onSchedules, 30, (*cli).skip)

func (c *cli) skip() *cobra.Command {
	cmd := &cobra.Command{
		Use: "skip NAME...", Short: "Pass over the next time of a recurring task", Args: takes(1, anyNumber),
		Example: "  errand skip nightly\n  errand skip nightly --undo",
	}
	undo := cmd.Flags().Bool("undo", false, "run at that time after all")
	return c.onTask(cmd, func(names []string) error {
		if *undo {
			return c.unskipTasks(names)
		}
		return each(c, names, func(name string) (task.Task, error) { return call(c, ops.TaskSkip, ops.Name{Name: name}) }, func(t task.Task) {
			c.say("cli.skips", cell{t.Name, bold}, c.calendar(t.SkipAt.Std()), c.prospect(&t))
		})
	})
}

func (c *cli) unskipTasks(names []string) error {
	return c.act(ops.TaskUnskip, "cli.unskipped")(names)
}

var _ = register(onSchedules, 40, (*cli).unskip)

func (c *cli) unskip() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "unskip NAME...", Short: "Undo a skip", Args: takes(1, anyNumber), Example: "  errand unskip nightly",
	}, c.unskipTasks)
}
