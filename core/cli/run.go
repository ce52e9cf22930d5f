package cli

import (
	"context"
	"errors"
	"strings"
	"time"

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

func declareRun(cmd *cobra.Command, id *int64) {
	cmd.Flags().Int64Var(id, "run", 0, "the run with this `NUMBER`, not the latest; errand runs lists them")
}

var _ = register(onRuns, 30, (*cli).wait)

func (c *cli) wait() *cobra.Command {
	var ref ops.RunRef
	cmd := &cobra.Command{
		Use: "wait NAME", Short: "Wait for a run to end; exit 0 only if it is done",
		Long:    "Wait until the task's live or latest run has ended, or its first if it has none yet.\nThe wait outlasts a restart of Errand.",
		Example: "  errand wait nightly --timeout 2h && git push",
	}
	declareRun(cmd, &ref.Run)
	timeout := cmd.Flags().String("timeout", "none", "give up after this `TIME`, with exit code 1; the run goes on")
	return c.onTask(cmd, func(args []string) error {
		limit, err := task.ParseDuration(*timeout)
		if err != nil {
			return task.Blame("timeout", err)
		}
		// Fix on one run, so that a restart cannot move the wait on to a later one.
		ref.Name = args[0]
		if current, err := call(c, ops.RunGet, ref); err == nil {
			ref.Run = current.ID
		} else if isUnreachable(err) {
			return err
		}
		if limit > 0 {
			var cancel func()
			c.ctx, cancel = context.WithTimeout(c.ctx, limit.Std())
			defer cancel()
		}
		switch err = c.awaitRun(ref); {
		case !errors.Is(err, context.DeadlineExceeded):
			return err
		case ref.Run == 0:
			return task.Refuse("timeout", "usage.not-run-in-time", ref.Name, limit)
		}
		return task.Refuse("timeout", "usage.not-ended-in-time", ref.Name, limit)
	})
}

func (c *cli) awaitRun(ref ops.RunRef) error {
	run, err := persist(c, ops.RunWait, ref)
	if err == nil {
		err = c.print(run, func() { c.sayRun(&run) })
	}
	if err == nil && run.State != task.Done {
		return exitStatus(exitFailed)
	}
	return err
}

// persist is call for a read that may block for long. Runs outlive the app, so once the
// app has answered, a restart is waited out.
func persist[Request, Reply any](c *cli, op ops.Op[Request, Reply], request Request) (Reply, error) {
	const patience, pause = 30 * time.Second, 200 * time.Millisecond
	var lost time.Time
	for {
		began := time.Now()
		reply, err := call(c, op, request)
		if !task.HasCode(err, task.Unavailable) || c.client.Version() == "" || c.inApp {
			return reply, err
		}
		if lost.IsZero() || time.Since(began) > time.Second { // it was back in between
			if lost = time.Now(); !c.json {
				c.note("cli.waiting-for-app", patience)
			}
		}
		if time.Since(lost) > patience {
			return reply, err
		}
		time.Sleep(pause)
	}
}
