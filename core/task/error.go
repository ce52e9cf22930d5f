package task

import (
	"errors"

	"errand/core/message"
)

// Code sorts errors by what the caller can do about them.
type Code string

// The error codes.
const (
	Invalid     Code = "invalid"     // the request is wrong
	TooLarge    Code = "too-large"   // past a stated limit
	NotFound    Code = "not-found"   // no such task, run or operation
	Exists      Code = "exists"      // the name is taken
	Conflict    Code = "conflict"    // not possible in the present state
	Unavailable Code = "unavailable" // Errand is not running, or is quitting
	Silent      Code = "silent"      // Errand is running, but does not answer
	Internal    Code = "internal"    // storage failed, or a bug
)

// Error is a refusal. Field is the JSON name of the field at fault.
type Error struct {
	Code    Code           `json:"code"`
	Message string         `json:"error"` // Phrase in English
	Phrase  message.Phrase `json:"phrase,omitzero"`
	Field   string         `json:"field,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Says implements message.Speaker.
func (e *Error) Says() message.Phrase { return e.Phrase.Or(e.Message) }

// Refusal makes a refusal of something that has been said already.
func Refusal(kind Code, p message.Phrase) *Error {
	return &Error{Code: kind, Message: p.String(), Phrase: p}
}

// Refuse makes a refusal that concerns no one field.
func Refuse(kind Code, code message.Code, args ...any) error {
	return Refusal(kind, message.New(code, args...))
}

// RefuseField refuses one field. It starts with the field's name as files and flags spell it.
func RefuseField(field string, code message.Code, args ...any) error {
	return Refusal(Invalid, message.New("common.about", Kebab(field), message.New(code, args...))).Of(field)
}

// Blame refuses a field for what an error says, if there is one.
func Blame(field string, err error) error {
	if err == nil {
		return nil
	}
	return RefuseField(field, "common.plain", err)
}

// Reword gives the same refusal of the same field, in other words.
func (e *Error) Reword(code message.Code, args ...any) *Error {
	return Refusal(e.Code, message.New(code, args...)).Of(e.Field)
}

// Of names the field at fault, where the words need not start with it.
func (e *Error) Of(field string) *Error {
	e.Field = field
	return e
}

// ErrQuitting refuses whatever comes too late.
var ErrQuitting error = &Error{Code: Unavailable, Message: "Errand is quitting", Phrase: message.New("common.quitting")}

// HasCode is true for an error that AsError gives this code.
func HasCode(err error, code Code) bool { return err != nil && AsError(err).Code == code }

// AsError gives the refusal inside err, or wraps any other error as internal.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Refusal(Internal, message.Of(err))
}
