// Package report words a run for people. It does no I/O.
package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/ops"
	"errand/core/task"
)

const (
	summaryLength = 240
	outputLines   = 40
)

var escapeCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)?)|[\x00-\x08\x0b-\x1f\x7f]`)
})

// plain drops colours, and the parts of a line that a progress bar has drawn over.
func plain(output string) string {
	if !strings.ContainsFunc(output, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return output
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = escapeCodes().ReplaceAllString(line[strings.LastIndexByte(line, '\r')+1:], "")
	}
	return strings.Join(lines, "\n")
}

func lastLines(output string, n int) string {
	lines := strings.Split(strings.TrimRight(output, " \t\r\n"), "\n")
	return plain(strings.Join(lines[max(0, len(lines)-n):], "\n"))
}

// Summary is one line of plain text: how an agent's report starts, or a command's output ends.
func Summary(words, output string, isAgent bool) string {
	if !isAgent {
		return task.Shorten(strings.TrimSpace(lastLines(output, 1)), summaryLength)
	}
	var headings, text []string
	for line := range strings.Lines(plain(task.Shorten(words, 8*summaryLength))) {
		line = strings.TrimSpace(line)
		bare := unmarked(line)
		switch {
		case bare == "" || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "|"):
		case strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
			headings = append(headings, bare)
		default:
			text = append(text, bare)
		}
	}
	if len(text) == 0 {
		text = headings
	}
	return task.Shorten(strings.Join(text, " "), summaryLength)
}

// markup matches what starts a heading, quote or list item, a rule, a code span, and bold
// text. Stars that mark nothing, as in **/*.go or 2 ** 8, are not matched.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:#+|[*+-])\s+|>\s*)+|^[-*#> ]+$|` + "``(.+?)``|`(.+?)`|" + `\*\*([^\s*/](?:.*?[^\s/])??)\*\*`)
})

// unmarked gives a line of Markdown as it reads.
func unmarked(line string) string {
	return markup().ReplaceAllStringFunc(line, func(marked string) string {
		switch {
		case marked[0] == '`':
			return strings.Trim(marked, "`")
		case strings.HasPrefix(marked, "**"):
			return unmarked(strings.Trim(marked, "*"))
		}
		return ""
	})
}

// Page is a run's report in Markdown. Every run has one, however it ended.
func Page(d *ops.RunDetail) string {
	var page strings.Builder
	fmt.Fprintf(&page, "**%s.**", headline(&d.Run))
	if d.Message != "" {
		page.WriteString(" " + inline(d.Message))
	}
	page.WriteString("\n")
	if d.Words != "" {
		page.WriteString("\n" + strings.TrimSpace(d.Words) + "\n")
	}
	if output := lastLines(d.Output, outputLines); output != "" && showsOutput(d) {
		fence := "```"
		for strings.Contains(output, fence) {
			fence += "`"
		}
		fmt.Fprintf(&page, "\n## End of the output\n\n%stext\n%s\n%[1]s\n", fence, output)
	}
	var denied, steps []string
	for _, denial := range d.Denials {
		denied = append(denied, strings.TrimSuffix(denial.Tool+": "+denial.Detail, ": "))
	}
	for _, round := range d.RoundList {
		for _, step := range round.Steps {
			steps = append(steps, step.Text)
		}
	}
	list(&page, "Denied", denied)
	list(&page, "What Errand did", steps)
	list(&page, "Its copy", aboutCopy(d.Copy))
	list(&page, "Ignored files that it wrote", ignoredFiles(d))
	list(&page, "Its checkpoint", aboutCheckpoint(d.Checkpoint))
	if d.StartedAt != 0 {
		page.WriteString("\n---\n\n" + strings.Join(facts(d), " · ") + "\n")
	}
	return page.String()
}

// showsOutput is false for an agent's event stream, which only the transcript makes readable.
func showsOutput(d *ops.RunDetail) bool {
	if d.Agent == "" {
		return d.Words == ""
	}
	return len(d.RoundList) > 0 && d.State != task.Done && d.RoundList[len(d.RoundList)-1].Kind != "agent"
}

func headline(run *task.Run) string {
	words := map[task.Reason]string{
		task.ReasonVerified: "Done, and verified", task.ReasonNothing: "Nothing to do", task.ReasonUnconfirmed: "Done, but unconfirmed",
		task.ReasonDenied: "Done, but something was denied",
	}[run.Verdict()]
	switch {
	case words != "":
		return words
	case run.State == task.Pending:
		return "Waiting"
	case run.State == task.Failed:
		return "Failed: " + string(run.Reason)
	}
	return strings.ToUpper(string(run.State[:1])) + string(run.State[1:])
}

func facts(d *ops.RunDetail) (facts []string) {
	if d.EndedAt != 0 {
		took := d.EndedAt.Sub(d.StartedAt)
		if took > 10*time.Second {
			took = took.Round(time.Second)
		}
		facts = append(facts, "Took "+took.String())
	}
	if d.Attempts > 1 {
		facts = append(facts, count(d.Attempts, "attempt"))
	}
	if d.Agent != "" && d.Reason != task.ReasonGate {
		tokens, cost := "tokens unknown", "cost unknown"
		if d.Tokens != nil {
			tokens = count(int(*d.Tokens), "token")
		}
		if d.CostUSD != nil {
			cost = fmt.Sprintf("$%.4f", *d.CostUSD)
		}
		facts = append(facts, inline(d.Agent), count(d.Rounds, "round"), tokens, cost)
	} else if d.ExitCode != nil {
		facts = append(facts, fmt.Sprintf("exit code %d", *d.ExitCode))
	}
	if d.Branch != "" {
		facts = append(facts, "branch `"+d.Branch+"`")
	}
	if len(facts) == 0 {
		return []string{"Under way"}
	}
	return facts
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func list(page *strings.Builder, heading string, items []string) {
	if items = slices.DeleteFunc(items, func(item string) bool { return item == "" }); len(items) > 0 {
		page.WriteString("\n## " + heading + "\n\n")
	}
	for _, item := range items {
		page.WriteString("- " + inline(task.Shorten(item, 400)) + "\n")
	}
}

// inline keeps quoted text on its line, and from becoming a link or a tag.
func inline(text string) string {
	return strings.NewReplacer("](", `]\(`, "<", `\<`).Replace(task.OneLine(plain(text)))
}
