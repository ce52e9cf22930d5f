package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onApp, 30, (*cli).status)

func (c *cli) status() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show what Errand is doing; exit 3 if it is not running", Args: takes(0, 0),
		Example: "  errand status\n  errand status --json | jq .needsYou",
		RunE: c.verb(func([]string) error {
			if err := ask(c, ops.AppStatus, ops.None{}, c.drawStatus); err != nil || c.json {
				return err
			}
			return ask(c, ops.AppToday, ops.None{}, c.drawToday)
		}),
	}
}

func (c *cli) drawStatus(s ops.Status) {
	mode := "cli.runs-headless"
	if s.Desktop {
		mode = "cli.runs-on-desktop"
	}
	c.say(mode, s.Version, s.PID, s.Port)
	facts := newFacts()
	facts.fact(c.words("listing.fact-problem"), cell{c.in(s.ProblemPhrase), red})
	facts.fact(c.words("listing.fact-warning"), cell{c.in(s.WarningPhrase), yellow})
	if s.Quitting {
		facts.fact(c.words("listing.fact-quitting"), cell{c.words("cli.quits-when"), yellow})
	}
	if s.Paused {
		facts.fact(c.words("listing.fact-paused"), cell{c.words("cli.nothing-starts"), yellow})
	}
	facts.fact(c.words("listing.fact-work"), text(c.words("cli.work", s.Tasks, s.Running, s.Waiting, s.Unread)))
	c.addOutlook(facts, s)
	facts.fact(c.words("review.fact"), cell{c.resultsWaiting(s.Results), yellow})
	facts.fact(c.words("listing.fact-home"), text(s.Home))
	facts.fact(c.words("listing.fact-inbox"), text(s.Inbox))
	facts.fact(c.words("listing.fact-zone"), text(s.Timezone))
	c.draw(facts)
}

// addOutlook says whether tonight's work will run, and what the last lost to sleep.
func (c *cli) addOutlook(facts *table, s ops.Status) {
	verdict := text(c.in(s.Tonight.Phrase))
	if len(s.Tonight.Obstacles) > 0 {
		verdict.tint = yellow
	}
	facts.fact(c.words("power.fact"), verdict)
	for _, obstacle := range s.Tonight.Obstacles {
		facts.fact("", text(c.withFix(obstacle.Remark, obstacle.Fix)))
	}
	if s.Slept != nil {
		facts.fact(c.words("power.fact-slept"), cell{c.withFix(s.Slept.Remark, s.Slept.Fix), yellow})
	}
}

func (c *cli) withFix(says, fix ops.Remark) string {
	return c.in(message.Sentences(says.Phrase, fix.Phrase))
}

func (c *cli) drawToday(today ops.Today) {
	list := func(runs []task.Run) *table {
		t := newList(4)
		for i := range runs {
			run := &runs[i]
			t.add(cell{run.Task, bold}, c.outcome(run.State, run.Verdict()), text(c.relative(began(run))), text(c.in(gistOf(run))))
		}
		return t
	}
	needsYou := list(today.Failures)
	for _, t := range today.OnlyPaused() {
		needsYou.add(cell{t.Name, bold}, cell{c.words("state.paused-itself"), yellow}, cell{}, text(command("resume", t.Name)))
	}
	for _, t := range today.Approvals {
		c.addApprovals(needsYou, t.Name)
	}
	c.section("listing.needs-you", needsYou)
	c.section("state.done-denied", list(slices.DeleteFunc(today.Unread, func(run task.Run) bool { return !run.Denied() })))
	c.section("state.running", list(today.Running))

	const shown = 5
	next := newList(2)
	for _, due := range today.Upcoming[:min(shown, len(today.Upcoming))] {
		next.add(cell{due.Name, bold}, text(c.moment(due.At)))
	}
	c.section("listing.next", next)

	agents := newList(2)
	for _, agent := range today.Agents {
		if agent.Reason == task.ReasonAuth {
			agents.add(cell{agent.Agent, bold}, cell{c.words("account.held", agent.Agent), red})
		} else if agent.Reason != "" {
			held := c.words("cli.held", c.nameOr(string(agent.Reason), task.Pending.Label(agent.Reason)))
			if agent.HeldUntil != 0 {
				held = c.words("cli.until", held, c.moment(agent.HeldUntil))
			}
			agents.add(cell{agent.Agent, bold}, cell{held, yellow})
		}
		for _, quota := range agent.Quotas {
			used := c.words("cli.quota-used", fmt.Sprintf("%.0f", quota.Used*100), quota.Window)
			if quota.ResetsAt != 0 {
				used = c.words("cli.resets", used, c.relative(quota.ResetsAt))
			}
			agents.add(cell{agent.Agent, bold}, text(used))
		}
	}
	c.section("listing.agents", agents)
}
