package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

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
