package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 40, (*cli).runs)

func (c *cli) runs() *cobra.Command {
	const shown = 20
	var query ops.RunQuery
	states := []string{"pending", "running", "done", "failed", "stopped", "skipped"}
	cmd := &cobra.Command{
		Use: "runs [NAME]", Short: "List runs, newest first", Args: takes(0, 1), SuggestFor: []string{"history"},
		Example: `  errand runs nightly
  errand runs --state failed -n 5
  errand runs nightly --from 2027-03-01 --to 2027-03-07`,
	}
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", shown, "at most `N` runs; 0 is all, as is the default with --json")
	cmd.Flags().StringVar((*string)(&query.State), "state", "", "only one `STATE`: "+strings.Join(states, ", "))
	cmd.Flags().BoolVar(&query.Unread, "unread", false, "only runs that have not been read")
	cmd.Flags().StringVar(&query.Agent, "agent", "", "only the runs of one `AGENT`")
	cmd.Flags().StringVar(&query.From, "from", "", "only runs that ended on this `DATE` or later")
	cmd.Flags().StringVar(&query.To, "to", "", "only runs that ended on this `DATE` or earlier")
	c.offer(cmd, "state", choices(states...))
	return c.onTask(cmd, func(args []string) error {
		if query.Name = strings.Join(args, ""); c.json && !cmd.Flags().Changed("limit") {
			query.Limit = 0
		}
		page, err := call(c, ops.RunList, query)
		if err != nil {
			return err
		}
		return c.print(append([]task.Run{}, page.Runs...), func() { c.drawRuns(page, query.Name == "") })
	})
}

func (c *cli) drawRuns(page ops.RunPage, withNames bool) {
	t := newTable("listing.column-run", "listing.column-task", "listing.column-state", "listing.column-when", "listing.column-took", "listing.column-trigger", "listing.column-cost", "listing.column-result")
	for i := range page.Runs {
		run, name := &page.Runs[i], ""
		if withNames {
			name = run.Task
		}
		t.add(runNumber(run), cell{name, bold}, c.outcome(run.State, run.Verdict()), text(c.relative(began(run))), text(c.took(run)),
			text(c.nameOr(string(run.Trigger), run.Trigger.Label())), text(c.costOf(run)), cell{c.in(gistOf(run)), dim})
	}
	if c.draw(t); page.Total == 0 {
		c.note("cli.no-runs")
	} else if len(page.Runs) < page.Total {
		c.note("cli.newest-runs", len(page.Runs), page.Total)
	}
}
