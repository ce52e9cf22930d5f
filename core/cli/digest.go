package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

func (c *cli) digest() *cobra.Command {
	var query ops.DigestQuery
	var since string
	cmd := &cobra.Command{
		Use: "digest", Short: "Sum up what happened since you last looked", Args: takes(0, 0),
		Example: "  errand digest\n  errand digest --since 7d --peek",
		RunE: c.verb(func([]string) error {
			if ago, err := task.ParseDuration(since); err == nil && ago > 0 {
				query.Since = task.At(c.now.Add(-ago.Std()))
			} else if since != "" {
				from, err := c.parseTime("since", since, "")
				if err != nil {
					return err
				}
				if from.After(c.now) {
					return task.FieldErrorf("since", "%s is still to come; give a date, or a span such as 12h", calendar(from))
				}
				query.Since = task.At(from)
			}
			return ask(c, ops.AppDigest, query, c.drawDigest)
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "start from `WHEN`: a time, or a span such as 12h")
	cmd.Flags().BoolVar(&query.Peek, "peek", false, "do not count this as having looked")
	return cmd
}

func (c *cli) drawDigest(digest ops.Digest) {
	since := "so far"
	if digest.Since != 0 {
		since = "since " + c.moment(digest.Since)
	}
	runs := 0
	list := func(items []ops.DigestItem) *table {
		t := newList(4)
		for i := range items {
			run, times := &items[i].Run, ""
			if runs += items[i].Count; items[i].Count > 1 {
				times = count(items[i].Count, "run")
			}
			t.add(cell{run.Task, bold}, outcome(run.State, run.Verdict()), text(times), text(run.Gist().String()))
		}
		return t
	}
	needsYou, done, nothing, other := list(digest.NeedsYou), list(digest.Done), list(digest.Nothing), list(digest.Other)
	addApprovals(needsYou, digest.Approvals...)
	if runs == 0 {
		c.say("No run has ended %s.", since)
	} else {
		c.say("%s.", joined(", for ", count(runs, "run")+" "+since, spent(digest.CostUSD, digest.Tokens)))
	}
	c.section("Needs you", needsYou)
	c.section("Done", done)
	c.section("Nothing to do", nothing)
	c.section("Stopped or skipped", other)
}

// addApprovals adds to a list of name, state, time and gist.
func addApprovals(list *table, names ...string) {
	for _, name := range names {
		list.add(cell{name, bold}, cell{"needs approval", yellow}, cell{}, text(command("approve", name)))
	}
}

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
	c.say("%d of %s in use, %d waiting.", queue.SlotsUsed, count(queue.Slots, "slot"), queue.Total)
	if !queue.Dispatch {
		c.say("%s", c.screen.paint(yellow, "Dispatch is off. Turn it on with: errand config set dispatch on"))
	}
	t := newTable("#", "NAME", "SCORE", "QUEUED", "UNTIL", "WAITS FOR")
	for i, waiting := range queue.Waiting {
		run, s := &waiting.Run, waiting.Score
		score := fmt.Sprintf("%.0f = %.0f+%.0f+%.0f", s.Total, s.Priority, s.Difficulty, s.Age)
		if waiting.First {
			score = "goes first"
		}
		t.add(text(fmt.Sprint(i+1)), cell{run.Task, bold}, text(score), text(c.relative(cmp.Or(run.QueuedAt, run.ScheduledFor))),
			text(c.relative(run.WaitUntil)), text(joined(": ", string(run.Reason), run.Message)))
	}
	if len(t.cells) > 0 {
		c.say("")
		c.draw(t)
	}
}
