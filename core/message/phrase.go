// Package message holds all that Errand says, by code and language. The rest of the program
// passes a Phrase along; only the board, the tray and the command line put it into words.
package message

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// Code names a pattern: "run.stopped" is the entry "stopped" of each language's run.json.
type Code = string

// Phrase is something to say, not yet in any language. The zero Phrase says nothing.
type Phrase struct {
	Code Code `json:"code"`
	// Args fill the pattern's {0}, {1} and so on. Each is a string, a number or a Phrase.
	Args []any `json:"args,omitempty"`
}

// These stand for no pattern of their own, but for a way to put their arguments together.
const (
	plain     Code = "common.plain"
	sentence  Code = "common.sentence"
	sentences Code = "common.sentences"
	list      Code = "common.list"
	clauses   Code = "common.clauses"
	lines     Code = "common.lines"
)

// New makes a phrase. An error among the arguments is worded too, if it is one of Errand's own.
func New(code Code, args ...any) Phrase {
	p := Phrase{Code: code}
	for _, arg := range args {
		p.Args = append(p.Args, argument(arg))
	}
	return p
}

func argument(arg any) any {
	switch arg := arg.(type) {
	case Phrase:
		if arg.IsZero() {
			return ""
		}
		return arg
	case error:
		return Of(arg)
	case fmt.Stringer:
		return arg.String()
	}
	switch value := reflect.ValueOf(arg); {
	case value.CanInt():
		return float64(value.Int())
	case value.CanUint():
		return float64(value.Uint())
	case value.CanFloat():
		return value.Float()
	}
	return fmt.Sprint(arg)
}

// Plain is someone else's words, such as an agent's. They are the same in every language.
func Plain(text string) Phrase {
	if text == "" {
		return Phrase{}
	}
	return Phrase{plain, []any{text}}
}

// Or is p, or the English that was stored without one.
func (p Phrase) Or(english string) Phrase { return p.OrElse(Plain(english)) }

// OrElse is p, unless that says nothing.
func (p Phrase) OrElse(other Phrase) Phrase {
	if p.IsZero() {
		return other
	}
	return p
}

// Sentence gives a clause a capital and a full stop. A quoted value at its start stays as it is.
func Sentence(p Phrase) Phrase {
	if p.IsZero() {
		return p
	}
	return Phrase{sentence, []any{p}}
}

// Sentences follow one another. Like the other joins, it passes over what says nothing.
func Sentences(parts ...Phrase) Phrase { return join(sentences, parts) }

// List is a, b, c.
func List(parts ...Phrase) Phrase { return join(list, parts) }

// Some names the first few of a list.
func Some(names []string) Phrase {
	parts := make([]Phrase, len(names))
	for i, name := range names {
		parts[i] = Plain(name)
	}
	return SomeOf(parts)
}

// SomeOf is Some for phrases.
func SomeOf(parts []Phrase) Phrase {
	const most = 5
	if len(parts) > most {
		return New("common.more", List(parts[:most]...), len(parts)-most)
	}
	return List(parts...)
}

// Clauses is a; b; c.
func Clauses(parts ...Phrase) Phrase { return join(clauses, parts) }

// Lines has each part on a line of its own.
func Lines(parts ...Phrase) Phrase { return join(lines, parts) }

func join(code Code, parts []Phrase) Phrase {
	parts = slices.DeleteFunc(slices.Clone(parts), Phrase.IsZero)
	switch len(parts) {
	case 0:
		return Phrase{}
	case 1:
		return parts[0]
	}
	p := Phrase{Code: code}
	for _, part := range parts {
		p.Args = append(p.Args, part)
	}
	return p
}

// IsZero is true for the phrase that says nothing.
func (p Phrase) IsZero() bool { return p.Code == "" }

// String is the phrase in English, which is what JSON, logs and agents get.
func (p Phrase) String() string { return p.In(English) }

// UnmarshalJSON reads nested phrases as such.
func (p *Phrase) UnmarshalJSON(data []byte) error {
	var tree map[string]any
	err := json.Unmarshal(data, &tree)
	*p = fromTree(tree)
	return err
}

func fromTree(tree map[string]any) Phrase {
	code, _ := tree["code"].(string)
	args, _ := tree["args"].([]any)
	for i, arg := range args {
		if inner, ok := arg.(map[string]any); ok {
			args[i] = fromTree(inner)
		}
	}
	return Phrase{code, args}
}
