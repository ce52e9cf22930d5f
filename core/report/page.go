package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

const (
	outputLines = 40
	itemLength  = 400
)

// Page is a run's report in Markdown. Every run has one, however it ended.
func Page(d *ops.RunDetail) message.Phrase {
	top := message.New("report.headline", headline(&d.Run))
	if says := d.Says(); !says.IsZero() {
		top = message.New("report.headline-and-message", top, inline(says))
	}
	var denied, steps []message.Phrase
	for _, denial := range d.Denials {
		if denial.Detail == "" {
			denied = append(denied, message.Plain(denial.Tool))
		} else {
			denied = append(denied, message.New("common.about", denial.Tool, denial.Says()))
		}
	}
	for _, round := range d.RoundList {
		for _, step := range round.Steps {
			steps = append(steps, step.Phrase.Or(step.Text))
		}
	}
	blocks := []message.Phrase{
		top,
		message.Plain(strings.TrimSpace(d.Words)),
		fate(d.Fate),
		endOfOutput(d),
		list("report.denied", denied),
		list("report.steps", steps),
		list("report.copy", aboutCopy(d.Copy)),
		list("report.ignored", ignoredFiles(d)),
		list("report.checkpoint", aboutCheckpoint(d.Checkpoint)),
	}
	if d.StartedAt != 0 {
		blocks = append(blocks, message.Plain("---"), facts(d))
	}
	blocks = slices.DeleteFunc(blocks, message.Phrase.IsZero)
	for i, block := range blocks {
		blocks[i] = message.New("report.block", block)
	}
	return message.Lines(blocks...)
}

func fate(f *ops.Fate) message.Phrase {
	if f == nil || f.Note.Phrase.IsZero() {
		return message.Phrase{}
	}
	return message.New("report.fate", inline(f.Note.Phrase))
}

func endOfOutput(d *ops.RunDetail) message.Phrase {
	output := LastLines(d.Output, outputLines)
	if output == "" || !showsOutput(d) {
		return message.Phrase{}
	}
	fence := "```"
	for strings.Contains(output, fence) {
		fence += "`"
	}
	return message.New("report.section", message.New("report.output"), fence+"text\n"+output+"\n"+fence)
}

// showsOutput is false for an agent's event stream, which only the transcript makes readable.
func showsOutput(d *ops.RunDetail) bool {
	if d.Agent == "" {
		return d.Words == ""
	}
	return len(d.RoundList) > 0 && d.State != task.Done && d.RoundList[len(d.RoundList)-1].Kind != "agent"
}

func headline(run *task.Run) message.Phrase {
	switch verdict := run.Verdict(); {
	case slices.Contains([]task.Reason{task.ReasonVerified, task.ReasonNothing, task.ReasonUnconfirmed, task.ReasonDenied}, verdict):
		return message.New("report.done-" + string(verdict))
	case run.State == task.Failed:
		return message.New("report.failed-" + string(run.Reason))
	}
	return message.New("state." + string(run.State))
}

func facts(d *ops.RunDetail) message.Phrase {
	var facts []message.Phrase
	if d.EndedAt != 0 {
		took := d.EndedAt.Sub(d.StartedAt)
		if took > 10*time.Second {
			took = took.Round(time.Second)
		}
		facts = append(facts, message.New("report.took", took))
	}
	if d.Attempts > 1 {
		facts = append(facts, message.New("report.attempts", d.Attempts))
	}
	if d.Agent != "" && d.Reason != task.ReasonGate {
		tokens, cost := message.New("report.tokens-unknown"), message.New("report.cost-unknown")
		if d.Tokens != nil {
			tokens = message.New("report.tokens", *d.Tokens)
		}
		if d.CostUSD != nil {
			cost = message.Plain(fmt.Sprintf("$%.4f", *d.CostUSD))
		}
		facts = append(facts, inline(message.Plain(d.Agent)), message.New("report.rounds", d.Rounds), tokens, cost)
	} else if d.ExitCode != nil {
		facts = append(facts, message.New("report.exit-code", *d.ExitCode))
	}
	if d.Branch != "" {
		facts = append(facts, message.New("report.branch", d.Branch))
	}
	if len(facts) == 0 {
		return message.New("report.under-way")
	}
	line := facts[0]
	for _, fact := range facts[1:] {
		line = message.New("report.facts", line, fact)
	}
	return line
}

// list says nothing if it has no items.
func list(heading message.Code, items []message.Phrase) message.Phrase {
	var lines []message.Phrase
	for _, item := range items {
		if !item.IsZero() {
			lines = append(lines, message.New("report.item", inline(task.Brief(item, itemLength))))
		}
	}
	if len(lines) == 0 {
		return message.Phrase{}
	}
	return message.New("report.section", message.New(heading), message.Lines(lines...))
}

// inline keeps all that a phrase quotes on its line, and from becoming a link or a tag.
func inline(p message.Phrase) message.Phrase {
	if english := p.String(); escape(english) == english {
		return p
	}
	p = task.Requote(p, escape)
	if english := p.String(); strings.Contains(english, "\n") || strings.Contains(english, "](") { // it has lines of its own, or two parts meet so
		return message.Plain(strings.ReplaceAll(task.OneLine(english), "](", `]\(`))
	}
	return p
}

func escape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(task.OneLine(plain(text)), "](", `]\(`), "<", `\<`)
}
