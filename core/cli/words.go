package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"errand/core/task"
)

// relative words a time as "3m ago" or "in 2h". It is empty for none.
func (c *cli) relative(t task.Time) string {
	const msPerYear = 365.2425 * 24 * 60 * 60 * 1000
	years := float64(t-task.At(c.now)) / msPerYear // a duration ends at 292 of them
	switch d := t.Sub(task.At(c.now)); {
	case t == 0:
		return ""
	case years >= 2:
		return fmt.Sprintf("in %.0fy", years)
	case years <= -2:
		return fmt.Sprintf("%.0fy ago", -years)
	case d > time.Second/2:
		return "in " + roughly(d)
	case d > -time.Second:
		return "just now"
	default:
		return roughly(-d) + " ago"
	}
}

// moment words a time both ways: "Mon 1 Mar 2027 09:00 (in 2h)".
func (c *cli) moment(t task.Time) string {
	if t == 0 {
		return ""
	}
	return calendar(t.Std()) + " (" + c.relative(t) + ")"
}

func calendar(t time.Time) string { return t.Format("Mon 2 Jan 2006 15:04") }

// roughly gives the nearest whole number of the largest unit that says enough.
func roughly(d time.Duration) string {
	size, unit := 24*time.Hour, "d"
	switch {
	case d.Round(time.Second) < time.Minute:
		size, unit = time.Second, "s"
	case d.Round(time.Minute) < time.Hour:
		size, unit = time.Minute, "m"
	case d.Round(time.Hour) < 24*time.Hour:
		size, unit = time.Hour, "h"
	}
	return strconv.FormatInt(int64(d.Round(size)/size), 10) + unit
}

// took is how long a run ran, or has run so far.
func (c *cli) took(run *task.Run) string {
	if run.StartedAt == 0 {
		return ""
	}
	d := max(0, cmp.Or(run.EndedAt, task.At(c.now)).Sub(run.StartedAt))
	if d >= time.Second {
		d = d.Round(time.Second)
	}
	return d.String()
}

// outcome words a state with its reason, in the board's colours.
func outcome(state task.State, reason task.Reason) cell {
	shown := cell{string(state), dim}
	switch {
	case reason == task.ReasonUnconfirmed, reason == task.ReasonDenied, state == task.Pending:
		shown.tint = yellow
	case state == task.Done:
		shown.tint = green
	case state == task.Failed:
		shown.tint = red
	case state == task.Running:
		shown.tint = cyan
	}
	if reason != "" {
		shown.text += ": " + string(reason)
	}
	return shown
}

// spent words a cost, in dollars where they are known.
func spent(usd float64, tokens int64) string {
	switch {
	case usd >= 0.005:
		return fmt.Sprintf("$%.2f", usd)
	case usd > 0:
		return "<$0.01"
	case tokens >= 10_000:
		return fmt.Sprintf("%dk tokens", (tokens+500)/1000)
	case tokens > 0:
		return count(int(tokens), "token")
	}
	return ""
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// command is an errand command line to copy.
func command(words ...string) string { return "errand " + task.JoinWords(words) }

// joined puts the parts that are not empty in a row.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// prospect says what a task does next.
func (c *cli) prospect(t *task.Task) string {
	switch run := t.LastRun; {
	case t.Archived:
		return "It is in the archive."
	case t.NeedsApproval:
		return "It waits for: " + command("approve", t.Name)
	case run != nil && run.State == task.Running:
		return "It is running; watch it with: " + command("logs", "-f", t.Name)
	case t.Paused:
		return "It is paused."
	case run != nil && run.State == task.Pending:
		return cmp.Or(run.Message, "It is in the queue.")
	case t.NextRunAt != 0:
		return "Next run: " + c.moment(t.NextRunAt) + "."
	case len(t.After) > 0:
		return "It runs after " + strings.Join(t.After, " and ") + "."
	}
	return ""
}

// announce says what was done to a task, and what follows.
func (c *cli) announce(done string, t *task.Task) {
	c.say("%s", joined(" ", done+" "+c.screen.paint(bold, cleanLine(t.Name))+".", cleanLine(c.prospect(t))))
	for _, warning := range t.Warnings {
		c.note("Warning: %s", warning)
	}
}

func runNumber(run *task.Run) cell { return text(strconv.FormatInt(run.ID, 10)) }

// began is when a run started or, if it has not, when it was due.
func began(run *task.Run) task.Time {
	return cmp.Or(run.StartedAt, run.ScheduledFor, run.QueuedAt, run.EndedAt)
}

func costOf(run *task.Run) string { return spent(task.Value(run.CostUSD), task.Value(run.Tokens)) }

// sayRun gives a run's outcome in a line.
func (c *cli) sayRun(run *task.Run) {
	state := outcome(run.State, run.Verdict())
	details := joined(", ", "run "+runNumber(run).text, c.took(run), costOf(run))
	c.say("%s %s (%s)", c.screen.paint(bold, cleanLine(run.Task)), c.screen.paint(state.tint, state.text), details)
	if run.Message != "" {
		c.say("%s", cleanLine(run.Message))
	}
}
