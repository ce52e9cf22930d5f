package cli

import (
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onTasks, 20, (*cli).ls)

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
				return ask(c, ops.TaskRows, query, func(page ops.TaskRowPage) { c.drawTasks(page.Rows, query) })
			}
			return c.printTasks(query)
		}),
	}
	filters := []string{"agent", "command", "scheduled", "unscheduled", "paused", "failed", "approval"}
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archive instead")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "list the archive as well")
	cmd.Flags().StringVar(&query.Filter, "filter", "", "only one `KIND`: "+strings.Join(filters, ", "))
	cmd.Flags().StringVar(&query.Order, "sort", "", "`ORDER`: created, newest, updated, name")
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", 0, "at most `N` tasks")
	c.offer(cmd, "filter", choices(filters...))
	c.offer(cmd, "sort", choices("created", "newest", "updated", "name"))
	return cmd
}

func (c *cli) printTasks(query ops.TaskQuery) error {
	if c.inApp || c.screen.terminal {
		page, err := call(c, ops.TaskList, query)
		if err != nil {
			return err
		}
		return c.print(page.Tasks, nil)
	}
	var page struct{ Tasks json.RawMessage } // passed on unread: it may be many megabytes
	if err := c.client.Call(c.ctx, ops.TaskList.Name, query, &page); err != nil {
		return err
	}
	_, err := c.out.Write(append(page.Tasks, '\n'))
	return err
}

func (c *cli) drawTasks(rows []ops.TaskRow, query ops.TaskQuery) {
	if len(rows) == 0 && query == (ops.TaskQuery{}) {
		c.note("cli.no-tasks")
	} else if len(rows) == 0 {
		c.note("cli.no-match")
	}
	t := newTable("listing.column-name", "listing.column-state", "listing.column-last", "listing.column-schedule", "listing.column-next", "listing.column-title")
	t.cells = make([]measured, 0, len(rows)*len(t.headings))
	for i := range rows {
		row := &rows[i]
		t.add(cell{row.Name, bold}, c.outcome(row.State, row.Reason), text(c.relative(row.LastAt)), text(c.scheduleOf(row)), c.nextOf(row), cell{row.Title, dim})
	}
	c.draw(t)
}

func (c *cli) scheduleOf(row *ops.TaskRow) string {
	switch row.Trigger {
	case task.OnCron:
		return joined(" ", row.Cron, row.Timezone)
	case task.OnEvery:
		return c.recurring("listing.every", row.Every.String())
	case task.OnAt, task.OnAfter, task.OnQueue:
		return c.recurring("listing.on-"+string(row.Trigger), "")
	}
	return string(row.Trigger)
}

func (c *cli) nextOf(row *ops.TaskRow) cell {
	switch {
	case row.Archived:
		return cell{c.recurring("listing.archived", ""), dim}
	case row.NeedsApproval:
		return cell{c.recurring("listing.needs-approval", ""), yellow}
	case row.Paused:
		return cell{c.recurring("listing.paused", ""), yellow}
	case row.SkipsNext:
		return cell{c.recurring("listing.skips-one", c.relative(row.NextRunAt)), yellow}
	}
	return text(c.relative(row.NextRunAt))
}
