package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

var _ = register(onTasks, 50, (*cli).export)

func (c *cli) export() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export NAME | --all DIR", Short: "Print a task as a task file, or write all tasks to a folder",
		Long: `Print one task whole, with its secrets. With --all, write every task to a file in DIR that is
fit to commit: without secrets, and with ~ for your home. errand apply reads them back.`,
		Example: `  errand export nightly > nightly.md
  errand add -f nightly.md
  errand export --all tasks`,
	}
	all := cmd.Flags().Bool("all", false, "write every task to the folder that is named")
	return c.onTask(cmd, func(args []string) error {
		if *all {
			return c.exportAll(args[0])
		}
		t, err := call(c, ops.TaskGet, ops.Name{Name: args[0]})
		if err != nil {
			return err
		}
		if len(t.Warnings) > 0 { // its definition cannot be read, and a file of the rest would pass for a copy
			return task.Refuse(task.Conflict, "common.about", t.Name, message.Sentences(t.WarningPhrases...))
		}
		spec := taskfile.Definition(t.Spec)
		return c.print(spec, func() { c.write(string(taskfile.Format(spec))) })
	})
}

func (c *cli) exportAll(folder string) error {
	if err := c.needCaller(); err != nil {
		return err
	}
	done, err := taskfile.ExportTo(c.ctx, c.client, folder)
	if err != nil {
		return err
	}
	err = c.print(done, func() {
		c.say("apply.exported", len(done.Files), folder, done.Written)
		for _, file := range done.Files {
			if file.LeftOut != nil {
				c.say("apply.left-out", file.File, strings.Join(file.LeftOut, ", "))
			}
		}
		if slices.ContainsFunc(done.Files, leavesOutVariable) {
			c.note("apply.variables")
		}
		if len(done.Strays) > 0 {
			c.note("apply.strays", message.Some(done.Strays))
		}
		if done.Unreadable != nil {
			c.note("apply.unreadable", message.Some(done.Unreadable))
		}
	})
	if err == nil && done.Unreadable != nil {
		return exitStatus(exitFailed)
	}
	return err
}

func leavesOutVariable(file ops.ExportedFile) bool {
	return slices.ContainsFunc(file.LeftOut, func(place string) bool { return strings.HasPrefix(place, "env.") })
}
