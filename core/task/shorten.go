package task

import (
	"slices"
	"strings"
	"unicode"

	"errand/core/message"
)

// OneLine joins the lines of a text. Spaces within a line stay as they are: inside quotes
// they are part of a command.
func OneLine(text string) string {
	var parts []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) && !unicode.Is(unicode.Zs, r) }) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

// Shorten cuts text to a number of characters, marking the cut.
func Shorten(text string, length int) string {
	if firstRunes(text, length) == text {
		return text
	}
	return firstRunes(text, length-1) + "…"
}

func firstRunes(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}

// Brief shortens each quoted value in a phrase, such as a program's complaint, to length.
func Brief(p message.Phrase, length int) message.Phrase {
	return Requote(p, func(text string) string { return Shorten(text, length) })
}

// Requote gives a phrase with each of its quoted values changed.
func Requote(p message.Phrase, change func(string) string) message.Phrase {
	p.Args = slices.Clone(p.Args)
	for i, arg := range p.Args {
		switch arg := arg.(type) {
		case string:
			p.Args[i] = change(arg)
		case message.Phrase:
			p.Args[i] = Requote(arg, change)
		}
	}
	return p
}
