package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

// each does one thing to every named task, and goes on past a refusal. With --json, one
// name gives one result and several give an array.
func each[Result any](c *cli, names []string, do func(name string) (Result, error), word func(Result)) error {
	results := []Result{}
	var failure error
	for _, name := range names {
		result, err := do(name)
		switch {
		case err == nil:
			if results = append(results, result); !c.json {
				word(result)
			}
		case len(names) == 1 || isUnreachable(err):
			return err
		default:
			failure = exitStatus(c.fail(nil, c.suggestTask(name, err)))
		}
	}
	if len(names) == 1 {
		return c.print(results[0], func() {})
	}
	if err := c.print(results, func() {}); err != nil {
		return err
	}
	return failure
}

// act is the work of a verb that makes one plain change to each task.
func (c *cli) act(op ops.Op[ops.Name, task.Task], done string) func([]string) error {
	return func(names []string) error {
		return each(c, names, func(name string) (task.Task, error) { return call(c, op, ops.Name{Name: name}) }, func(t task.Task) {
			if op == ops.TaskPause || op == ops.TaskArchive { // what follows goes without saying
				t = task.Task{Spec: task.Spec{Name: t.Name}}
			}
			c.announce(done, &t)
		})
	}
}

func (c *cli) archive() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "archive NAME...", Short: "Put tasks away, keeping their history", Args: takes(1, anyNumber),
		Example: "  errand archive old-report",
	}, c.act(ops.TaskArchive, "Archived"))
}

func (c *cli) restore() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "restore NAME...", Short: "Bring tasks back from the archive", Args: takes(1, anyNumber), SuggestFor: []string{"unarchive"},
		Example: "  errand ls --archived\n  errand restore old-report",
	}, c.act(ops.TaskRestore, "Restored"))
}

func (c *cli) pause() *cobra.Command {
	return c.orAll(&cobra.Command{
		Use: "pause NAME... | --all", Short: "Hold tasks, or everything", SuggestFor: []string{"disable"},
		Long:    "Hold tasks. A run that has started carries on. With --all nothing new starts, except by hand.",
		Example: "  errand pause nightly\n  errand pause --all",
	}, c.act(ops.TaskPause, "Paused"), true, "Everything is paused: nothing new starts except by hand. Undo it with: errand resume --all")
}

func (c *cli) resume() *cobra.Command {
	return c.orAll(&cobra.Command{
		Use: "resume NAME... | --all", Short: "Let paused tasks run again", SuggestFor: []string{"enable", "unpause"},
		Long:    "Resume tasks from their next future time. --all undoes pause --all; tasks that were paused by name stay paused.",
		Example: "  errand resume nightly\n  errand resume --all",
	}, c.act(ops.TaskResume, "Resumed"), false, "Errand starts runs again.")
}

// orAll lets pause and resume take --all in place of names.
func (c *cli) orAll(cmd *cobra.Command, byName func([]string) error, paused bool, done string) *cobra.Command {
	all := cmd.Flags().Bool("all", false, cmd.Name()+" the whole app")
	cmd.Args = cobra.ArbitraryArgs
	return c.onTask(cmd, func(names []string) error {
		if *all == (len(names) > 0) {
			return usagef("give either a task's name or --all")
		}
		if !*all {
			return byName(names)
		}
		return ask(c, ops.SettingsSet, ops.SettingsChange{Values: map[string]any{"paused": paused}}, func(settings.Settings) { c.say("%s", done) })
	})
}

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
			c.say("%s skips %s. %s", c.screen.paint(bold, cleanLine(t.Name)), calendar(t.SkipAt.Std()), cleanLine(c.prospect(&t)))
		})
	})
}

func (c *cli) unskipTasks(names []string) error {
	return c.act(ops.TaskUnskip, "Undid the skip of")(names)
}

func (c *cli) unskip() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "unskip NAME...", Short: "Undo a skip", Args: takes(1, anyNumber), Example: "  errand unskip nightly",
	}, c.unskipTasks)
}

func (c *cli) stop() *cobra.Command {
	return c.onTask(&cobra.Command{
		Use: "stop NAME...", Short: "Stop what a task is running or waiting to run", Args: takes(1, anyNumber),
		Long:       "Stop a task's live run, with every process that it started, and return when they are gone. Its schedule goes on.",
		Example:    "  errand stop nightly",
		SuggestFor: []string{"kill", "cancel"},
	}, func(names []string) error {
		return each(c, names, c.stopTask, func(t task.Task) {
			if t.LastRun != nil && t.LastRun.State.Live() {
				c.announce("Still stopping", &task.Task{Spec: t.Spec})
			} else {
				c.announce("Stopped", &t)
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
	if _, err := ops.RunWait.Call(ctx, c.client, ops.RunRef{Name: t.ID}); err == nil {
		if after, err := call(c, ops.TaskGet, ops.Name{Name: t.ID}); err == nil {
			t = after.Task
		}
	}
	return t, nil // the stop is recorded, however the wait went
}

func (c *cli) rm() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rm NAME...", Aliases: []string{"delete"}, Short: "Delete tasks and their history", Args: takes(1, anyNumber),
		Long:       "Delete tasks with their runs and logs, stopping them first. On a terminal you are asked. To keep the history, archive instead.",
		Example:    "  errand rm old-report --yes",
		SuggestFor: []string{"remove"},
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	type deleted struct {
		Name string `json:"deleted"`
	}
	return c.onTask(cmd, func(names []string) error {
		if !*yes && c.screen.terminal {
			if _, err := call(c, ops.TaskGet, ops.Name{Name: names[0]}); err != nil {
				return err
			}
			if err := c.confirm(fmt.Sprintf("Delete %s, with all runs and logs?", strings.Join(names, ", "))); err != nil {
				return err
			}
		}
		return each(c, names, func(name string) (deleted, error) {
			_, err := call(c, ops.TaskDelete, ops.Name{Name: name})
			return deleted{name}, err
		}, func(d deleted) { c.say("Deleted %s.", cleanLine(d.Name)) })
	})
}
