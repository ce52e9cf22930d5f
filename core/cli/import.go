package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"errand/core/host"
	"errand/core/importer"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onApp, 100, (*cli).importVerb)

func (c *cli) importVerb() *cobra.Command {
	sources := []string{"timer-agent", "autoqueue", "crontab"}
	var request ops.ImportRequest
	cmd := &cobra.Command{
		Use: "import [timer-agent|autoqueue|crontab] [PATH]", Short: "Bring tasks over from timer-agent, autoqueue or cron", Args: takes(0, 2),
		Long: `Import tasks with their history. With no argument, both plugins' usual folders are tried;
crontab alone reads yours, and a PATH of - reads one from standard input.
Tasks arrive paused, so that nothing fires twice: switch the old scheduler off, then repeat
the command with --activate. The exit code is 1 if any row was refused.`,
		Example: `  errand import --dry-run
  errand import crontab
  errand import timer-agent ~/backup/jobs.json --activate`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return sources, cobra.ShellCompDirectiveDefault
		},
	}
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what would happen, and change nothing")
	cmd.Flags().BoolVar(&request.Activate, "activate", false, "resume the tasks that were enabled in the source")
	cmd.Flags().BoolVar(&request.System, "system", false, "read a system crontab, whose lines name an account; its jobs run as you")
	cmd.RunE = c.verb(func(args []string) (err error) {
		if len(args) == 2 || len(args) == 1 && slices.Contains(sources, args[0]) {
			request.Source, args = args[0], args[1:]
		}
		if len(args) == 1 && args[0] == "" { // the importer would take that to mean the usual place
			return misuse("usage.empty-path")
		}
		if len(args) == 1 && args[0] != "-" {
			request.Path = c.absolute(args[0])
		} else if len(args) == 1 {
			if request.Text, err = c.readInput("crontab"); err != nil {
				return err
			}
			if request.Text == "" { // the importer would take that to mean the user's own crontab
				return task.Refuse(task.Invalid, "usage.empty-input")
			}
		}
		// Run here, the importer finds the old schedulers by this shell's environment.
		report, err := importer.Run(c.ctx, c.client, request)
		if err == nil {
			err = c.print(report, func() { c.drawImport(report, request) })
		}
		if err == nil && slices.ContainsFunc(report.Rows, func(row ops.ImportRow) bool { return row.Outcome == "refused" }) {
			return exitStatus(exitFailed)
		}
		return err
	})
	return cmd
}

func (c *cli) drawImport(report ops.ImportReport, request ops.ImportRequest) {
	shades := map[string]tint{"imported": green, "activated": green, "known": dim, "refused": red}
	t, imported := newTable("listing.column-outcome", "listing.column-name", "listing.column-from", "importer.column-next", "importer.column-line"), 0
	t.keepLong = true
	for _, row := range report.Rows {
		if row.Outcome == "imported" {
			imported++
		}
		outcome, note := cell{c.named("listing.import-", row.Outcome), shades[row.Outcome]}, text(c.in(row.NotePhrase))
		cells := []cell{outcome, {row.Name, bold}, text(row.Source + " " + c.in(row.WherePhrase)), text(c.importedNext(row))}
		if row.Line != "" && note.text != "" {
			t.add(append(cells, text(row.Line+"  ← "+note.text))...)
		} else {
			t.add(append(cells, text(row.Line+note.text))...)
		}
	}
	c.draw(t)
	c.noteWarnings(report.WarningPhrases)
	switch {
	case len(report.Rows) == 0:
		c.note("cli.nothing-to-import")
	case request.DryRun:
		c.note("cli.dry-run")
	case imported > 0 && !request.Activate:
		c.note("cli.imported", imported)
	}
}

func (c *cli) importedNext(row ops.ImportRow) string {
	zone, err := findZone(row.Timezone)
	if row.NextRunAt == 0 {
		return ""
	} else if err != nil { // the system's zone need have no name
		zone = host.Zone()
	}
	return c.language().Date("date.with-zone", row.NextRunAt.Std().In(zone))
}
