package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

// afterStart is what run and reply do once the run exists.
type afterStart struct{ wait, follow bool }

func (a *afterStart) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.wait, "wait", "w", false, "wait for the end; exit 0 only if it is done")
	cmd.Flags().BoolVarP(&a.follow, "follow", "f", false, "like --wait, and show the output meanwhile")
}

func (c *cli) started(run task.Run, then afterStart) error {
	if run.Poll != nil {
		return c.polled(run, then)
	}
	ref := ops.RunRef{Run: run.ID}
	if then.follow && !c.json {
		if err := c.showOutput(ref, logOptions{follow: true, tail: -1}); err != nil {
			return err
		}
	}
	if then.wait || then.follow {
		return c.awaitRun(ref)
	}
	return c.print(run, func() {
		done := "cli.started"
		if run.Joined {
			done = "steering.sent"
		} else if run.State == task.Pending && run.Reason != "" && run.Message != "" {
			done = "cli.queued"
		}
		c.line(c.sentences(c.words(done, cell{run.Task, bold}, run.ID), cleanLine(c.in(run.Says())), c.words("cli.watch-it", command("logs", "-f", run.Task))))
	})
}

var _ = register(onRuns, 10, (*cli).run)

func (c *cli) run() *cobra.Command {
	var then afterStart
	cmd := &cobra.Command{
		Use: "run NAME", Short: "Run a task now", SuggestFor: []string{"start", "rerun", "retry"},
		Long:    "Run a task now, whatever its schedule, even if it is paused and every slot is taken.\nA task with an each line looks for new items now, and their runs go through the queue.",
		Example: "  errand run nightly --follow\n  errand run backup --wait && echo saved\n  errand run fix-issue --input 123\n  errand run fix-issue --again 57",
	}
	then.declare(cmd)
	queue := cmd.Flags().Bool("queue", false, "wait for a slot, like any queued run")
	again := cmd.Flags().Int64("again", 0, "repeat the ended run with this `NUMBER`, with its item")
	dry := cmd.Flags().Bool("dry-run", false, "only show what its each line would start now")
	input := c.declareInput(cmd)
	cmd.MarkFlagsMutuallyExclusive("input", "again", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("again", "queue")
	return c.onTask(cmd, func(args []string) error {
		if *dry {
			return c.showPreview(ops.TaskChange{Name: args[0]})
		}
		if cmd.Flags().Changed("again") {
			run, err := call(c, ops.RunRetry, ops.RunAgain{RunRef: ops.RunRef{Name: args[0], Run: *again}})
			if err != nil {
				return err
			}
			return c.started(run, then)
		}
		text, err := input()
		if err != nil {
			return err
		}
		run, err := call(c, ops.TaskRun, ops.RunRequest{Name: args[0], Queue: *queue, Input: text})
		if err != nil {
			return err
		}
		return c.started(run, then)
	})
}

func declareRun(cmd *cobra.Command, id *int64) {
	cmd.Flags().Int64Var(id, "run", 0, "the run with this `NUMBER`, not the latest; errand runs lists them")
}

// polled reports a poll by hand, and then treats each of its runs as started does one.
func (c *cli) polled(first task.Run, then afterStart) error {
	waits := (then.wait || then.follow) && len(first.Poll.Runs) > 0
	if !c.json || !waits {
		if err := c.print(first, func() { c.line(cleanLine(c.in(first.Poll.Phrase))) }); err != nil {
			return err
		}
	}
	var failure error
	if first.Poll.Failed {
		failure = exitStatus(exitFailed)
	}
	for _, id := range first.Poll.Runs {
		var err error
		if waits {
			err = c.started(task.Run{ID: id}, then)
		} else if !c.json {
			var run ops.RunDetail
			if run, err = call(c, ops.RunGet, ops.RunRef{Run: id}); err == nil {
				c.line("  " + c.screen.paint(dim, runNumber(&run.Run).text) + "  " + cleanLine(run.Title))
			}
		}
		if _, ended := errors.AsType[exitStatus](err); ended {
			failure = err
		} else if err != nil {
			return err
		}
	}
	return failure
}
