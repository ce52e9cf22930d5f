package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onTasks, 40, (*cli).edit)

func (c *cli) edit() *cobra.Command {
	var unset []string
	var next string
	cmd := &cobra.Command{
		Use:   `edit NAME [flags] [-- PROGRAM ARGS...]`,
		Short: "Change a task",
		Long: `Change the fields that are named, and keep the rest. With none, open the task in $EDITOR.
--env adds to the task's variables; --allow and --after replace their lists.
A run that has started keeps the definition that it started with.`,
		Example: `  errand edit nightly --cron "0 6 * * *" --timeout 2h
  errand edit nightly --unset check --unset env.DEBUG
  errand edit nightly --name morning --prompt "Fix what broke"
  errand edit backup --next "tomorrow 03:00"
  errand edit backup -- restic backup --verbose .`,
		Args: takes(1, anyNumber), SuggestFor: []string{"update", "set"},
	}
	cmd.Flags().StringSliceVar(&unset, "unset", nil, "give `FIELD` its default again; env.NAME removes one variable")
	cmd.Flags().StringVar(&next, "next", "", "move the next run of an interval or one-shot task to `WHEN`")
	dry := cmd.Flags().Bool("dry-run", false, "save nothing: check the change, and show what its each line would start")
	flags := c.declareFields(cmd)
	var keys []string
	for _, field := range task.Fields() {
		keys = append(keys, field.Key)
	}
	c.offer(cmd, "unset", choices(keys...))
	return c.onTask(cmd, func(args []string) error {
		words, program := splitAtDash(cmd, args)
		if len(words) == 0 {
			return misuse("usage.name-first")
		}
		patch, err := c.patch(flags, words[1:], program)
		if err != nil {
			return err
		}
		if len(words) > 1 && patch["shell"] != true { // a guess would overwrite the prompt or command
			return misuse("usage.unclear-word", message.Quote(words[1], 40))
		}
		if cmd.Flags().Changed("next") && next == "" || cmd.Flags().Changed("unset") && len(unset) == 0 {
			return misuse("usage.empty-flag")
		}
		inEditor := len(patch) == 0 && len(unset) == 0 && next == "" && !*dry
		if inEditor {
			if attended, err := c.attended(); !attended {
				return cmp.Or(err, misuse("usage.no-change"))
			}
		}
		now, err := call(c, ops.TaskGet, ops.Name{Name: args[0]})
		if err != nil {
			return err
		}
		if inEditor {
			return c.editInEditor(&now.Task)
		}
		change := ops.TaskChange{Task: patch, Amendment: task.Amendment{Unset: unset}}
		change.AddEnv, _ = patch["env"].(map[string]string)
		delete(patch, "env")
		if _, isList := patch["command"].([]string); isList {
			patch["shell"] = nil
		}
		if change.Name = now.ID; *dry {
			if err := c.anchor(patch); err != nil {
				return err
			}
			return c.dryRun(change)
		}
		if err = c.update(&now, change, next); err != nil && task.AsError(err).Field == "unset" {
			return usageError{err}
		}
		return err
	})
}

func (c *cli) update(now *ops.TaskDetail, change ops.TaskChange, next string) (err error) {
	patch := change.Task
	changes := len(patch)+len(change.Unset)+len(change.AddEnv) > 0
	var at time.Time
	if next != "" { // read first, so that a mistake in it changes nothing
		zoneName, _ := patch["timezone"].(string)
		if at, err = c.parseTime("next", next, cmp.Or(zoneName, now.Effective.Timezone)); err != nil {
			return err
		}
	}
	t := now.Task
	if change.Name = t.ID; changes {
		if err := c.anchor(patch); err != nil {
			return err
		}
		if t, err = call(c, ops.TaskUpdate, change); err != nil {
			return err
		}
	}
	if next != "" {
		if t, err = call(c, ops.TaskSetNext, ops.NextTime{Name: t.ID, At: task.At(at)}); err != nil {
			if changes && !c.json {
				c.note("cli.others-saved")
			}
			return err
		}
	}
	return c.print(t, func() { c.announce("cli.updated", &t) })
}
