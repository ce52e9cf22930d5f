package cli

import (
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// announce says what was done to a task, by a pattern that takes its name, and what follows.
func (c *cli) announce(done message.Code, t *task.Task) {
	c.line(c.sentences(c.words(done, cell{t.Name, bold}), c.prospect(t)))
	c.noteWarnings(t.WarningPhrases)
	c.noteAll(t.NotePhrases)
}

// prospect says what a task does next.
func (c *cli) prospect(t *task.Task) string {
	switch run := t.LastRun; {
	case t.Archived:
		return c.words("cli.in-archive")
	case t.NeedsApproval:
		return c.words("cli.awaits-approval", command("approve", t.Name))
	case run != nil && run.State == task.Running:
		return c.words("cli.is-running", command("logs", "-f", t.Name))
	case t.Paused:
		return c.words("cli.is-paused")
	case run != nil && run.State == task.Pending && run.Message != "":
		return cleanLine(c.in(run.Says()))
	case run != nil && run.State == task.Pending:
		return c.words("cli.is-queued")
	case t.Polls() && t.NextRunAt != 0:
		return c.words("item.next-poll", c.moment(t.NextRunAt))
	case t.Polls():
		return c.words("item.polls-once", command("run", t.Name))
	case t.NextRunAt != 0:
		return c.words("cli.next-run", c.moment(t.NextRunAt))
	case t.Follows():
		return c.words("cli.runs-after", strings.Join(t.After, c.words("cli.and")))
	}
	return ""
}

// command is an errand command line to copy.
func command(words ...string) string { return "errand " + task.JoinWords(words) }
