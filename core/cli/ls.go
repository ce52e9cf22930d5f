package cli

import (
	"encoding/json"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

func (c *cli) ls() *cobra.Command {
	var archived, all bool
	var query ops.TaskQuery
	cmd := &cobra.Command{
		Use: "ls [TEXT]", Aliases: []string{"list"},
		Short: "List tasks",
		Long:  "List tasks, oldest first. TEXT is searched in names, titles, descriptions, prompts and commands.",
		Example: `  errand ls --filter failed
  errand ls --archived backup
  errand ls --json | jq -r '.[].name'`,
		RunE: c.verb(func(args []string) error {
			if query.Text = strings.Join(args, " "); all {
				query.Archived = "also"
			} else if archived {
				query.Archived = "only"
			}
			if !c.json {
				debug.SetGCPercent(-1) // all that is read is needed until the process ends
				return ask(c, ops.TaskRows, query, func(page ops.TaskRowPage) { c.drawTasks(page.Rows, query) })
			}
			var page struct{ Tasks json.RawMessage } // passed on unread: it may be many megabytes
			if err := c.client.Call(c.ctx, ops.TaskList.Name, query, &page); err != nil {
				return err
			}
			if c.screen.terminal {
				return c.print(page.Tasks, nil)
			}
			_, err := c.out.Write(append(page.Tasks, '\n'))
			return err
		}),
	}
	filters := []string{"agent", "command", "scheduled", "unscheduled", "paused", "failed", "approval"}
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archive instead")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "list the archive as well")
	cmd.Flags().StringVar(&query.Filter, "filter", "", "only one `KIND`: "+strings.Join(filters, ", "))
	cmd.Flags().StringVar(&query.Order, "sort", "", "`ORDER`: created, newest, updated, name")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", 0, "at most `N` tasks")
	offer(cmd, "filter", choices(filters...))
	offer(cmd, "sort", choices("created", "newest", "updated", "name"))
	return cmd
}

func (c *cli) drawTasks(rows []ops.TaskRow, query ops.TaskQuery) {
	if len(rows) == 0 && query == (ops.TaskQuery{}) {
		c.note(`There are no tasks. Add one with: errand add "PROMPT"`)
	} else if len(rows) == 0 {
		c.note("No task matches.")
	}
	t := newTable("NAME", "STATE", "LAST", "SCHEDULE", "NEXT", "TITLE")
	t.cells = make([]measured, 0, len(rows)*len(t.headings))
	for i := range rows {
		row := &rows[i]
		t.add(cell{row.Name, bold}, outcome(row.State, row.Reason), text(c.relative(row.LastAt)), text(scheduleOf(row)), c.nextOf(row), cell{row.Title, dim})
	}
	c.draw(t)
}

func scheduleOf(row *ops.TaskRow) string {
	switch {
	case row.Cron != "":
		return joined(" ", row.Cron, row.Timezone)
	case row.Every != 0:
		return "every " + row.Every.String()
	case row.OneShot:
		return "once"
	case row.Follows:
		return "after others"
	}
	return "queue"
}

func (c *cli) nextOf(row *ops.TaskRow) cell {
	switch {
	case row.Archived:
		return cell{"archived", dim}
	case row.NeedsApproval:
		return cell{"needs approval", yellow}
	case row.Paused:
		return cell{"paused", yellow}
	case row.SkipsNext:
		return cell{c.relative(row.NextRunAt) + ", skips one", yellow}
	}
	return text(c.relative(row.NextRunAt))
}

func (c *cli) runs() *cobra.Command {
	const shown = 20
	var query ops.RunQuery
	states := []string{"pending", "running", "done", "failed", "stopped", "skipped"}
	cmd := &cobra.Command{
		Use: "runs [NAME]", Short: "List runs, newest first", Args: takes(0, 1), SuggestFor: []string{"history"},
		Example: `  errand runs nightly
  errand runs --state failed -n 5`,
	}
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", shown, "at most `N` runs; 0 is all, as is the default with --json")
	cmd.Flags().StringVar((*string)(&query.State), "state", "", "only one `STATE`: "+strings.Join(states, ", "))
	cmd.Flags().BoolVar(&query.Unread, "unread", false, "only results that have not been read")
	offer(cmd, "state", choices(states...))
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
	t := newTable("RUN", "TASK", "STATE", "WHEN", "TOOK", "TRIGGER", "COST", "RESULT")
	for i := range page.Runs {
		run, name := &page.Runs[i], ""
		if withNames {
			name = run.Task
		}
		t.add(runNumber(run), cell{name, bold}, outcome(run.State, run.Verdict()), text(c.relative(began(run))), text(c.took(run)),
			text(string(run.Trigger)), text(costOf(run)), cell{run.Gist().String(), dim})
	}
	if c.draw(t); page.Total == 0 {
		c.note("There are no such runs.")
	} else if len(page.Runs) < page.Total {
		c.note("These are the newest %d of %d; -n 0 lists all.", len(page.Runs), page.Total)
	}
}
