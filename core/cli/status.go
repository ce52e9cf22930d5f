package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/task"
)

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
	mode := "headless"
	if s.Desktop {
		mode = "on the desktop"
	}
	c.say("Errand %s is running %s (process %d, port %d).", s.Version, mode, s.PID, s.Port)
	facts := newFacts()
	facts.fact("problem", cell{s.Problem, red})
	facts.fact("warning", cell{s.Warning, yellow})
	if s.Quitting {
		facts.fact("quitting", cell{"once the live runs have ended", yellow})
	}
	if s.Paused {
		facts.fact("paused", cell{"nothing new starts; undo it with: errand resume --all", yellow})
	}
	facts.fact("work", text(fmt.Sprintf("%s, %d running, %d waiting, %d unread", count(s.Tasks, "task"), s.Running, s.Waiting, s.Unread)))
	facts.fact("home", text(s.Home))
	facts.fact("inbox", text(s.Inbox))
	facts.fact("zone", text(s.Timezone))
	c.draw(facts)
}

func (c *cli) drawToday(today ops.Today) {
	list := func(runs []task.Run) *table {
		t := newList(4)
		for i := range runs {
			run := &runs[i]
			t.add(cell{run.Task, bold}, outcome(run.State, run.Verdict()), text(c.relative(began(run))), text(run.Gist().String()))
		}
		return t
	}
	needsYou := list(today.Failures)
	for _, t := range today.Approvals {
		addApprovals(needsYou, t.Name)
	}
	c.section("Needs you", needsYou)
	c.section("Done, but denied something", list(slices.DeleteFunc(today.Unread, func(run task.Run) bool { return !run.Denied() })))
	c.section("Running", list(today.Running))

	const shown = 5
	next := newList(2)
	for _, due := range today.Upcoming[:min(shown, len(today.Upcoming))] {
		next.add(cell{due.Name, bold}, text(c.moment(due.At)))
	}
	c.section("Next", next)

	agents := newList(2)
	for _, agent := range today.Agents {
		if agent.Reason != "" {
			agents.add(cell{agent.Agent, bold}, cell{joined(" until ", "held ("+string(agent.Reason)+")", c.moment(agent.HeldUntil)), yellow})
		}
		for _, quota := range agent.Quotas {
			used := fmt.Sprintf("%.0f%% of its %s window used", quota.Used*100, quota.Window)
			agents.add(cell{agent.Agent, bold}, text(joined(", resets ", used, c.relative(quota.ResetsAt))))
		}
	}
	c.section("Agents", agents)
}
