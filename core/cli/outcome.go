package cli

import (
	"fmt"
	"strconv"

	"errand/core/message"
	"errand/core/task"
)

// outcome words a state with its verdict, in the board's colours.
func (c *cli) outcome(state task.State, verdict task.Reason) cell {
	shown := cell{string(state), dim}
	switch {
	case verdict == task.ReasonUnconfirmed, verdict == task.ReasonDenied, state == task.Pending:
		shown.tint = yellow
	case state == task.Done:
		shown.tint = green
	case state == task.Failed:
		shown.tint = red
	case state == task.Running:
		shown.tint = cyan
	}
	if verdict != "" {
		shown.text += ": " + string(verdict)
	}
	shown.text = c.nameOr(shown.text, state.Label(verdict))
	return shown
}

// nameOr gives, in English, the name that flags and JSON use, and in other languages the board's label.
func (c *cli) nameOr(name string, label message.Phrase) string {
	if name == "" || c.language() == message.English {
		return name
	}
	return c.recurring(label.Code, "")
}

// spent words a cost, in dollars where they are known.
func (c *cli) spent(usd float64, tokens int64) string {
	switch {
	case usd >= 0.005:
		return fmt.Sprintf("$%.2f", usd)
	case usd > 0:
		return "<$0.01"
	case tokens >= 10_000:
		return c.words("listing.tokens", fmt.Sprint((tokens+500)/1000, "k"))
	case tokens > 0:
		return c.words("listing.tokens", tokens)
	}
	return ""
}

func (c *cli) costOf(run *task.Run) string {
	return c.spent(task.Value(run.CostUSD), task.Value(run.Tokens))
}

func runNumber(run *task.Run) cell { return text(strconv.FormatInt(run.ID, 10)) }

// sayRun gives a run's outcome in a line.
func (c *cli) sayRun(run *task.Run) {
	details := joined(c.words("cli.comma"), c.words("cli.run-number", run.ID), c.took(run), c.costOf(run))
	c.say("cli.run-outcome", cell{run.Task, bold}, c.outcome(run.State, run.Verdict()), details)
	if run.Message != "" {
		c.line(cleanLine(c.in(run.Says())))
	}
}

// gistOf is a run in one line of a list, which must say what an item's run was for.
func gistOf(run *task.Run) message.Phrase {
	if gist := run.Gist(); run.Item == "" {
		return gist
	} else if gist.String() != "" {
		return message.New("common.about", run.Item, gist)
	}
	return message.Plain(run.Item)
}
