package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
)

// DecodeStrict reads one JSON value. An unknown or wrongly typed field is an Invalid
// error that names it in plain words.
func DecodeStrict(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return Errorf(Invalid, "there is more text after the JSON value")
		}
		return nil
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.ErrUnexpectedEOF) {
		return Errorf(Invalid, "this is not valid JSON: %v", err)
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return Errorf(Invalid, "%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	message := "expected " + describeType(wrong.Type) + ", got " + wrong.Value
	if wrong.Field != "" {
		message = wrong.Field + ": " + message
	}
	return &Error{Code: Invalid, Field: wrong.Field, Message: message}
}

func describeType(t reflect.Type) string {
	if t == reflect.TypeFor[Duration]() {
		return `a duration such as "10m"`
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

// CheckParts refuses JSON that has too many values, before each of them takes memory.
func CheckParts(data []byte, most int) error {
	parts, inText := 0, false
	for i := 0; i < len(data) && parts <= most; i++ {
		switch c := data[i]; {
		case c == '"':
			inText = !inText
		case inText && c == '\\':
			i++
		case !inText && (c == ',' || c == '[' || c == '{'):
			parts++
		}
	}
	if parts > most {
		return Errorf(TooLarge, "the JSON holds more than %d values", most)
	}
	return nil
}
