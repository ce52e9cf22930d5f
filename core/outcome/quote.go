package outcome

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// maxQuoteBytes bounds someone else's words inside a one-sentence message.
const maxQuoteBytes = 240

// quote fits text into a sentence: one line, short, without its full stop.
func quote(text string) string {
	text = agent.Head(task.OneLine(text), maxQuoteBytes)
	before, stop := strings.CutSuffix(text, ".")
	// A dot after anything else is part of a path or a command, as in "go test ./..." and "git add .".
	if last, _ := utf8.DecodeLastRuneInString(before); stop && (unicode.IsLetter(last) || unicode.IsDigit(last)) {
		return before
	}
	return text
}

// aside is text in brackets, or nothing.
func aside(text string) message.Phrase { return asideOf(message.Plain(text)) }

func asideOf(p message.Phrase) message.Phrase {
	if p = task.Requote(p, quote); p.String() == "" {
		return message.Phrase{}
	}
	return message.New("outcome.aside", p)
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return quote(text[strings.LastIndexByte(text, '\n')+1:])
}

// withoutStop drops the full stop with which the system's words at the end of an error may end.
func withoutStop(p message.Phrase) message.Phrase {
	if last := len(p.Args) - 1; last >= 0 && strings.HasSuffix(p.String(), ".") {
		switch p.Args = slices.Clone(p.Args); arg := p.Args[last].(type) {
		case string:
			p.Args[last] = strings.TrimSuffix(arg, ".")
		case message.Phrase:
			p.Args[last] = withoutStop(arg)
		}
	}
	return p
}

// moment is as in Mon 2 Jan 15:04.
func moment(t time.Time) message.Phrase {
	name := func(layout string) message.Phrase {
		return message.New("outcome.date-" + strings.ToLower(t.Format(layout)))
	}
	return message.New("outcome.moment", name("Mon"), t.Day(), name("Jan"), t.Format("15:04"))
}
