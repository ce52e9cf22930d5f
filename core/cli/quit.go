package cli

import (
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onApp, 40, (*cli).quit)

func (c *cli) quit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "quit", Short: "End the scheduler", Args: takes(0, 0), SuggestFor: []string{"exit", "shutdown"},
		Long:    "End the scheduler, and return once it is gone. Running work carries on, and the next start picks it up.",
		Example: "  errand quit\n  errand quit --wait",
	}
	wait := cmd.Flags().Bool("wait", false, "start nothing new, and let running work end first")
	stop := cmd.Flags().Bool("stop", false, "stop running work first")
	cmd.MarkFlagsMutuallyExclusive("wait", "stop")
	cmd.RunE = c.verb(func([]string) error {
		before, err := call(c, ops.AppStatus, ops.None{})
		if err != nil {
			return err
		}
		request, left := ops.Quit{Runs: "leave"}, ""
		switch {
		case *stop:
			request.Runs = "stop"
		case *wait:
			if request.Runs = "wait"; before.Running > 0 && !c.json {
				c.note("cli.waiting-to-quit", before.Running)
			}
		case before.Running > 0:
			left = c.words("cli.left-going", before.Running)
		}
		if _, err := call(c, ops.AppQuit, request); err != nil && !task.HasCode(err, task.Unavailable) {
			return err
		}
		if err := c.awaitExit(before.PID); err != nil {
			return err
		}
		return c.print(map[string]bool{"quit": true}, func() { c.line(c.sentences(c.words("cli.has-quit"), left)) })
	})
	return cmd
}

// awaitExit returns when the home is free, or when another scheduler has already taken
// it, as under a service manager.
func (c *cli) awaitExit(pid int) error {
	for pause := time.Millisecond; c.home.Locked(); pause = min(2*pause, 250*time.Millisecond) {
		if status, err := call(c, ops.AppStatus, ops.None{}); err == nil && status.PID != pid {
			return nil
		} else if task.HasCode(err, task.Silent) {
			return err
		}
		time.Sleep(pause)
	}
	return nil
}
