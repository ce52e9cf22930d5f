package task

import (
	"encoding/json"
	"slices"

	"errand/core/message"
)

// Notes are phrases that are stored with a run.
type Notes []message.Phrase

// UnmarshalJSON also reads the English strings that were stored before there were phrases.
func (n *Notes) UnmarshalJSON(data []byte) error {
	var english []string
	if json.Unmarshal(data, &english) != nil {
		return json.Unmarshal(data, (*[]message.Phrase)(n))
	}
	*n = nil
	for _, text := range english {
		*n = append(*n, message.Plain(text))
	}
	return nil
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
