package item

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Prompt files mark where their arguments go: $ARGUMENTS or {{args}} for all of them, and
// $ARGUMENTS[0], $1 or ${input:name} for one word. $1 is also a price and a shell's parameter,
// so it counts only in prose that speaks of neither, and in a series that begins at $1.

type patterns struct{ mark, span, sentence, price, shell, ownParameters *regexp.Regexp }

var known = sync.OnceValue(func() patterns {
	return patterns{
		mark:     regexp.MustCompile(`\\?(?:\$ARGUMENTS\b(?:\[\d\])?|\$\{ARGUMENTS\}|\{\{args\}\}|\$\{input:\w+(?::[^}\n]*)?\}|\$\d(?:[.,]?\d|\w)*)`),
		span:     regexp.MustCompile("!?`+[^`]+`+"),
		sentence: regexp.MustCompile(`[.!?](?:\s|$)|[。！？]`),
		price: regexp.MustCompile(`(?i)\b(?:costs?|costing|pric(?:e[sd]?|ing)|pa(?:ys?|id|ying|yments?)|spen(?:ds?|t|ding)|budgets?|dollars?|cents?|usd|fees?|` +
			`charge[sd]?|worth|cheap\w*|expensive|bill(?:s|ed|ing)?|sells?|sold|buys?|bought|discount\w*|refund\w*|donat\w+|tips?|coupons?|earns?|owe[sd]?|revenue|money|amounts?|balance|tax)\b|` +
			`\b(?:under|over|below|above|than|exceeds?|up to|at most|at least|only|just|nearest)\s+\$\d|\bUS\$|[<>≤≥~]\s?\$\d|` +
			`\$\d\s+(?:per|each|apiece|off|an?|or (?:less|more)|million|billion|plan|tier|trial)\b|\$\d/(?:mo|month|y|yr|year|day|week|h|hr|hour|user|seat|\d?[km]|gb)\b|\$\d[\d.,]*\d|[元价费钱]|预算`),
		shell: regexp.MustCompile(`(?i)\b(?:echo|printf|bash|sh|zsh|shell|regexp?|regular expression|capture|backreferences?|placeholders?|positional|unquoted|sql|postgres\w*|nginx)\b|` +
			`\bscript(?:'s| (?:takes|reads|gets|uses))|\S\.sh\b|\[\[? .*\$\d|\w="?\$\d|\s=\s\$\d|&&|\|\|`),
		ownParameters: regexp.MustCompile(`\b(?:[gm]?awk|sed|perl)\b|\{\s*print|\(\)\s*\{|\b(?:ba)?sh -c|\.replace\w*\(|\$[@#]`),
	}
})

// place is where a prompt takes something from its input.
type place struct {
	from, to int
	word     int  // counted from 0, or -1 for the whole input
	numbered bool // it is written $N, and word is N until the series is known
	inCode   bool
}

func places(prompt string) (found []place) {
	if !strings.Contains(prompt, "$") && !strings.Contains(prompt, "{{args}}") {
		return nil
	}
	r := reader{ownVariable: strings.Contains(prompt, "ARGUMENTS=")}
	for line := range strings.Lines(prompt) {
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~") {
			r.fenced = !r.fenced
		} else if strings.Contains(line, "$") || strings.Contains(line, "{{args}}") {
			found = append(found, r.read(line)...)
		}
		r.offset += len(line)
	}
	if len(r.names) == 1 { // the only thing that is asked for takes all the words
		for i, p := range found {
			if strings.HasPrefix(prompt[p.from:], "${input:") {
				found[i].word = -1
			}
		}
	}
	return inSeries(found)
}

// reader goes through a prompt line by line.
type reader struct {
	offset      int
	fenced      bool
	ownVariable bool     // a script in the prompt sets ARGUMENTS itself
	names       []string // of ${input:name}, in order
}

// maxProse is the length of line up to which $1 is looked for. Anything longer is pasted data.
const maxProse = 4 << 10

func (r *reader) read(line string) (found []place) {
	is := known()
	var spans [][]int
	if len(line) <= maxProse {
		spans = is.span.FindAllStringIndex(line, -1)
	}
	block := r.fenced || len(line) > maxProse || (strings.HasPrefix(line, "    ") || line[0] == '\t') && !strings.ContainsAny(strings.TrimSpace(line)[:1], "-*123456789")
	for _, at := range is.mark.FindAllStringIndex(line, -1) {
		mark, p := line[at[0]:at[1]], place{from: r.offset + at[0], to: r.offset + at[1], word: -1}
		span := slices.IndexFunc(spans, func(s []int) bool { return s[0] < at[0] && at[0] < s[1] })
		p.inCode = span >= 0 && line[spans[span][0]] != '!' // !`command` is a slash command's own syntax
		switch {
		case mark[0] == '\\', r.ownVariable && strings.Contains(mark, "ARGUMENTS"):
			continue
		case strings.HasPrefix(mark, "$ARGUMENTS["):
			p.word, _ = strconv.Atoi(mark[len(mark)-2 : len(mark)-1])
		case strings.HasPrefix(mark, "$ARGUMENTS"), mark == "${ARGUMENTS}":
		case block, p.inCode && mark[1] == '{':
			continue
		case mark == "{{args}}":
		case mark[1] == '{':
			name, _, _ := strings.Cut(mark[len("${input:"):len(mark)-1], ":")
			if p.word = slices.Index(r.names, name); p.word < 0 {
				p.word, r.names = len(r.names), append(r.names, name)
			}
		case len(mark) > len("$1"):
			continue
		case span >= 0:
			if is.ownParameters.MatchString(line[spans[span][0]:spans[span][1]]) {
				continue
			}
			p.word, p.numbered = int(mark[1]-'0'), true
		default:
			if around := sentenceAt(line, at[0]); is.price.MatchString(around) || is.shell.MatchString(around) || is.ownParameters.MatchString(around) {
				continue
			}
			p.word, p.numbered = int(mark[1]-'0'), true
		}
		found = append(found, p)
	}
	return found
}

func sentenceAt(line string, at int) string {
	from := 0
	for _, end := range known().sentence.FindAllStringIndex(line, -1) {
		if end[0] > at {
			return line[from:end[0]]
		}
		from = end[1]
	}
	return line[from:]
}

// inSeries keeps each $N that the prose counts up to. Some files count from $0.
func inSeries(found []place) []place {
	inProse := func(n int) bool {
		return slices.ContainsFunc(found, func(p place) bool { return p.numbered && !p.inCode && p.word == n })
	}
	first := 1
	if inProse(0) && inProse(1) {
		first = 0
	}
	end := first
	for inProse(end) {
		end++
	}
	found = slices.DeleteFunc(found, func(p place) bool { return p.numbered && (p.word < first || p.word >= end) })
	for i := range found {
		if found[i].numbered {
			found[i].word -= first
		}
	}
	return found
}

// Needed gives the first mark in a prompt that an input must fill, or "".
func Needed(prompt string) string {
	if found := places(prompt); len(found) > 0 {
		return prompt[found[0].from:found[0].to]
	}
	return ""
}
