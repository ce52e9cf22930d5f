package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/taskfile"
)

var _ = register(onTasks, 51, (*cli).apply)

func (c *cli) apply() *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply DIR", Short: "Create and update tasks from a folder of task files", Args: takes(1, 1),
		Long: `Create and update tasks from the task files in a folder, or from one file: all of them, or none.
A task that exists is not run again, and keeps the secrets that its file leaves out. Nothing is deleted.`,
		Example: `  errand export --all tasks
  errand apply tasks --dry-run
  errand apply tasks`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would happen, and change nothing")
	cmd.RunE = c.verb(func(args []string) error {
		request, err := taskfile.ReadFolder(args[0])
		if err != nil {
			return err
		}
		request.DryRun = *dryRun
		return ask(c, ops.TaskApply, request, c.drawApplied)
	})
	return cmd
}

func (c *cli) drawApplied(applied ops.Applied) {
	t, counts := newTable("listing.column-outcome", "listing.column-name", "listing.column-note"), map[string]int{}
	t.keepLong = true
	for _, row := range applied.Rows {
		var notes []message.Phrase
		if row.Changed != nil {
			notes = append(notes, message.New("apply.changed", strings.Join(row.Changed, ", ")))
		}
		if row.Queued {
			notes = append(notes, message.New("apply.queued"))
		}
		if row.Missing != nil {
			notes = append(notes, message.New("apply.missing", strings.Join(row.Missing, ", "), command("edit", row.Name)))
		}
		if counts[row.Outcome]++; row.Outcome != "unchanged" || notes != nil {
			t.add(text(c.named("apply.outcome-", row.Outcome)), cell{row.Name, bold}, text(c.in(message.Sentences(append(notes, row.NotePhrase)...))))
		}
	}
	c.draw(t)
	c.say("apply.counts", counts["created"], counts["updated"], counts["unchanged"])
	if len(applied.Others) > 0 {
		c.note("apply.others", len(applied.Others), message.Some(applied.Others))
	}
	if applied.DryRun {
		c.note("cli.dry-run")
	}
}
