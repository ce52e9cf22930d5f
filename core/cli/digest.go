package cli

import (
	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 100, (*cli).digest)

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
					return task.RefuseField("since", "usage.future-time", c.calendar(from))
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
	runs := 0
	list := func(items []ops.DigestItem) *table {
		t := newList(4)
		for i := range items {
			run, times := &items[i].Run, ""
			if runs += items[i].Count; items[i].Count > 1 {
				times = c.words("listing.runs", items[i].Count)
			}
			t.add(cell{run.Task, bold}, c.outcome(run.State, run.Verdict()), text(times), text(c.in(run.Gist())))
		}
		return t
	}
	needsYou, done, nothing, other := list(digest.NeedsYou), list(digest.Done), list(digest.Nothing), list(digest.Other)
	c.addApprovals(needsYou, digest.Approvals...)
	summary := message.New("cli.runs-so-far", runs)
	if digest.Since != 0 {
		summary = message.New("cli.runs-since", runs, c.moment(digest.Since))
	}
	switch cost := c.spent(digest.CostUSD, digest.Tokens); {
	case runs == 0 && digest.Since == 0:
		c.say("cli.no-runs-so-far")
	case runs == 0:
		c.say("cli.no-runs-since", c.moment(digest.Since))
	case cost == "":
		c.line(c.in(message.Sentence(summary)))
	default:
		c.say("cli.runs-cost", summary, cost)
	}
	if digest.Results > 0 {
		c.line(c.resultsWaiting(digest.Results))
	}
	if digest.Slept != nil {
		c.line(c.withFix(digest.Slept.Remark, digest.Slept.Fix))
	}
	c.section("listing.needs-you", needsYou)
	c.section("state.done", done)
	c.section("state.done-nothing", nothing)
	c.section("listing.stopped-or-skipped", other)
}

// addApprovals adds to a list of name, state, time and gist.
func (c *cli) addApprovals(list *table, names ...string) {
	for _, name := range names {
		list.add(cell{name, bold}, cell{c.words("listing.needs-approval"), yellow}, cell{}, text(command("approve", name)))
	}
}
