// Package report words a run for people. It does no I/O.
package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/core/lazy"
	"errand/core/task"
)

const summaryLength = 240

// plain drops colours, and the parts of a line that a progress bar has drawn over.
func plain(output string) string {
	if !strings.ContainsFunc(output, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return output
	}
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = strings.Map(printable, ansi.Strip(line[strings.LastIndexByte(line, '\r')+1:]))
	}
	return strings.Join(lines, "\n")
}

// printable drops the control characters that are no part of an escape sequence.
func printable(r rune) rune {
	if r < ' ' && r != '\t' || r == 0x7f {
		return -1
	}
	return r
}

// LastLines is the end of a job's output, as plain text.
func LastLines(output string, n int) string {
	lines := strings.Split(strings.TrimRight(output, " \t\r\n"), "\n")
	return plain(strings.Join(lines[max(0, len(lines)-n):], "\n"))
}

// Summary is one line of plain text: how an agent's report starts, or a command's output ends.
func Summary(words, output string, isAgent bool) string {
	if !isAgent {
		return task.Shorten(strings.TrimSpace(LastLines(output, 1)), summaryLength)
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
var markup = lazy.Regexp(`^(?:(?:#+|[*+-])\s+|>\s*)+|^[-*#> ]+$|` + "``(.+?)``|`(.+?)`|" + `\*\*([^\s*/](?:.*?[^\s/])??)\*\*`)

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
