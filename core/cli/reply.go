package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 90, (*cli).reply)

func (c *cli) reply() *cobra.Command {
	var request ops.Reply
	var then afterStart
	cmd := &cobra.Command{
		Use: `reply NAME "TEXT"`, Short: "Steer a running agent, or answer one that has ended", Args: takes(1, 2),
		Long: "A live run takes the text as part of that run. An ended one is answered by a new run, in the same session and folder.\nText of - is read from standard input; with --allow it may be left out.",
		Example: `  errand reply nightly "Use the staging database instead"
  errand reply nightly --allow "command:npm install"
  errand reply nightly --allow network --always`,
	}
	declareRun(cmd, &request.Run)
	cmd.Flags().StringArrayVar(&request.Allow, "allow", nil, "also allow `WHAT`: network, command:PREFIX, path:FOLDER, host:NAME, env:NAME or tool:NAME; repeatable")
	cmd.Flags().BoolVar(&request.Always, "always", false, "keep allowing that for this task")
	again := cmd.Flags().Bool("again", false, "send the reply of that run again, with what it allowed")
	then.declare(cmd)
	return c.onTask(cmd, func(args []string) (err error) {
		if *again && (len(args) > 1 || len(request.Allow) > 0 || request.Always) {
			return misuse("history.again-alone")
		} else if *again {
			return c.replyAgain(ops.RunRef{Name: args[0], Run: request.Run}, then)
		}
		if len(request.Allow) == 0 && request.Always {
			return misuse("usage.always-alone")
		}
		if len(request.Allow) == 0 && len(args) == 1 {
			return misuse("usage.no-reply")
		}
		if request.Name, request.Text = args[0], strings.Join(args[1:], ""); request.Text == "-" {
			if request.Text, err = c.readInput("text"); err != nil {
				return err
			}
		}
		c.anchorAllow(request.Allow)
		run, err := call(c, ops.RunReply, request)
		if err != nil {
			return err
		}
		return c.started(run, then)
	})
}

func (c *cli) replyAgain(ref ops.RunRef, then afterStart) error {
	earlier, err := call(c, ops.RunGet, ref)
	if err != nil {
		return err
	} else if !earlier.Trigger.Answers() {
		return task.Refuse(task.Conflict, "history.no-reply", earlier.ID)
	}
	run, err := call(c, ops.RunRetry, ops.RunAgain{RunRef: ops.RunRef{Run: earlier.ID}})
	if err != nil {
		return err
	}
	return c.started(run, then)
}
