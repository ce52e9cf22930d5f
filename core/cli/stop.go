package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 20, (*cli).stop)

func (c *cli) stop() *cobra.Command {
	cmd := &cobra.Command{
		Use: "stop NAME...", Short: "Stop what a task is running or waiting to run", Args: takes(1, anyNumber),
		Long:       "Stop a task's live run, with every process that it started, and return when they are gone. Its schedule goes on.",
		Example:    "  errand stop nightly",
		SuggestFor: []string{"kill", "cancel"},
	}
	only := cmd.Flags().Int64("run", 0, "only the run with this `NUMBER`, and none for other items")
	return c.onTask(cmd, func(names []string) error {
		if cmd.Flags().Changed("run") {
			return c.stopRun(names, *only)
		}
		return each(c, names, c.stopTask, func(t task.Task) {
			if t.LastRun != nil && t.LastRun.State.Live() {
				c.announce("cli.still-stopping", &task.Task{Spec: t.Spec})
			} else {
				c.announce("cli.stopped", &t)
			}
		})
	})
}

func (c *cli) stopTask(name string) (task.Task, error) {
	t, err := call(c, ops.TaskStop, ops.Name{Name: name})
	if err != nil {
		return t, err
	}
	const patience = 15 * time.Second // well past the grace that a process gets
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	ending, _ := call(c, ops.RunList, ops.RunQuery{Name: t.ID, State: task.Running}) // one for each item, or none for a poll
	for i := range ending.Runs {
		_, _ = ops.RunWait.Call(ctx, c.client, ops.RunRef{Run: ending.Runs[i].ID})
	}
	if after, err := call(c, ops.TaskGet, ops.Name{Name: t.ID}); err == nil {
		t = after.Task
	}
	return t, nil // the stop is recorded, however the wait went
}

func (c *cli) stopRun(names []string, id int64) error {
	if len(names) > 1 {
		return misuse("item.one-name")
	}
	return ask(c, ops.RunStop, ops.StopRequest{RunRef: ops.RunRef{Name: names[0], Run: id}}, func(run task.Run) {
		if run.State.Live() {
			c.say("item.stopped-one", run.ID, cell{run.Task, bold})
		} else {
			c.sayRun(&run)
		}
	})
}
