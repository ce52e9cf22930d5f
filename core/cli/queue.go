package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onSchedules, 60, (*cli).queue)

func (c *cli) queue() *cobra.Command {
	var page ops.Page
	cmd := &cobra.Command{
		Use: "queue", Short: "Show what starts next, and why the rest waits", Args: takes(0, 0),
		Long:    "List waiting runs in the order that they will start. A score is the sum of its parts for priority, ease and waiting.",
		Example: "  errand queue\n  errand edit tidy --priority 9",
		RunE:    c.verb(func([]string) error { return ask(c, ops.QueueList, page, c.drawQueue) }),
	}
	cmd.Flags().IntVarP(&page.Limit, "limit", "n", 0, "at most `N` runs")
	return cmd
}

func (c *cli) drawQueue(queue ops.Queue) {
	c.say("cli.slots", queue.SlotsUsed, queue.Slots, queue.Total)
	if !queue.Dispatch {
		c.line(c.screen.paint(yellow, c.words("cli.dispatch-off")))
	}
	t := newTable("listing.column-number", "listing.column-name", "listing.column-score", "listing.column-queued", "listing.column-until", "listing.column-waits-for")
	for i, waiting := range queue.Waiting {
		run, s := &waiting.Run, waiting.Score
		score := fmt.Sprintf("%.0f = %.0f+%.0f+%.0f", s.Total, s.Priority, s.Difficulty, s.Age)
		if waiting.First {
			score = c.words("listing.goes-first")
		}
		t.add(text(fmt.Sprint(i+1)), cell{joined(": ", run.Task, task.Shorten(run.Item, 40)), bold}, text(score), text(c.relative(cmp.Or(run.QueuedAt, run.ScheduledFor))),
			text(c.relative(run.WaitUntil)), text(c.waitsFor(run)))
	}
	if len(t.cells) > 0 {
		c.line("")
		c.draw(t)
	}
}

func (c *cli) waitsFor(run *task.Run) string {
	reason := c.nameOr(string(run.Reason), task.Pending.Label(run.Reason))
	if reason == "" || run.Message == "" {
		return reason + c.in(run.Says())
	}
	return c.words("common.about", reason, run.Says())
}
