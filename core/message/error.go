package message

import (
	"errors"
	"reflect"
)

// Speaker is an error that can be worded in any language.
type Speaker interface {
	error
	Says() Phrase
}

type failure struct {
	phrase Phrase
	causes []error
}

// Error makes an error from a phrase. It wraps those of its arguments that are errors.
func Error(code Code, args ...any) error {
	f := &failure{phrase: New(code, args...)}
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			f.causes = append(f.causes, cause)
		}
	}
	return f
}

func (f *failure) Error() string   { return f.phrase.String() }
func (f *failure) Says() Phrase    { return f.phrase }
func (f *failure) Unwrap() []error { return f.causes }

var joined = reflect.TypeOf(errors.Join(errors.ErrUnsupported))

// Of is what an error says. One from the system or a library stays in its own words.
func Of(err error) Phrase {
	switch e := err.(type) { //nolint:errorlint // a wrapper has words of its own, which must not be dropped
	case nil:
		return Phrase{}
	case Speaker:
		return e.Says()
	case interface{ Unwrap() []error }:
		if reflect.TypeOf(err) == joined {
			var parts []Phrase
			for _, cause := range e.Unwrap() {
				parts = append(parts, Of(cause))
			}
			return Lines(parts...)
		}
	}
	return Plain(err.Error())
}
