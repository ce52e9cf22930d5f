package goal

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/core/agent"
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
func aside(text string) string {
	if text = quote(text); text == "" {
		return ""
	}
	return " (" + text + ")"
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return quote(text[strings.LastIndexByte(text, '\n')+1:])
}

func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// encode is for this package's own plain structs, which always marshal.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
