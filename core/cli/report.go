package cli

import (
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onRuns, 50, (*cli).report)

func (c *cli) report() *cobra.Command {
	var ref ops.RunRef
	cmd := &cobra.Command{
		Use: "report NAME", Short: "Show how a run went, and mark it as read", SuggestFor: []string{"result"},
		Long:    "Show the report of the task's live or latest run, in Markdown. Reading it as JSON leaves it unread.",
		Example: "  errand report nightly\n  errand report nightly --run 41 > report.md",
	}
	declareRun(cmd, &ref.Run)
	return c.onTask(cmd, func(args []string) error {
		ref.Name = args[0]
		return ask(c, ops.RunGet, ref, func(run ops.RunDetail) {
			for line := range strings.SplitSeq(strings.TrimRight(cleanText(c.in(run.ReportPhrase)), "\n"), "\n") {
				if strings.HasPrefix(line, "#") {
					line = c.screen.paint(bold, line)
				}
				c.line(line)
			}
			for _, delivery := range run.Deliveries {
				heading := "cli.webhook"
				if delivery.Channel != "" {
					heading = "channel.in-report"
				}
				c.line("\n" + c.words(heading, c.delivery(delivery)))
			}
			c.offerToAllow(&run)
			if run.Unread {
				_, _ = call(c, ops.RunMarkRead, ops.ReadMark{Runs: []int64{run.ID}}) // the report matters more than its mark
			}
		})
	})
}

// delivery words how a message fared. It gives only a webhook's host, as the path may be a secret.
func (c *cli) delivery(d ops.Delivery) cell {
	receiver := c.words("cli.its-receiver")
	if d.Channel != "" {
		receiver = d.Channel
	} else if address, err := url.Parse(d.URL); err == nil {
		receiver = address.Host
	}
	verdict, shade, next := "cli.not-delivered", yellow, message.Phrase{}
	switch {
	case d.State == "delivered":
		verdict, shade = "cli.delivered", plain
	case d.State == "failed":
		verdict, shade = "cli.given-up", red
	case d.NextAt > task.At(c.now):
		next = message.New("cli.next-try", c.relative(d.NextAt))
	case d.Attempts > 0:
		next = message.New("cli.next-try-now")
	}
	return cell{c.words(verdict, receiver, message.Clauses(message.New("cli.calls", d.Attempts), d.ResultPhrase.Or(d.Result), next)), shade}
}

// offerToAllow gives the one command that lets a refused agent go on.
func (c *cli) offerToAllow(run *ops.RunDetail) {
	words := []string{"reply", run.Task}
	offered := map[string]bool{"": true}
	for _, denial := range run.Denials {
		if !offered[denial.Allow] {
			words, offered[denial.Allow] = append(words, "--allow", denial.Allow), true
		}
	}
	if len(offered) > 1 && slices.Contains(run.Actions, task.ActReply) && !run.Clean() && !run.State.Live() {
		c.note("cli.offer-to-allow", cleanLine(command(words...)))
	}
}
