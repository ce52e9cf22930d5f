package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"

	"errand/core/message"
)

// DecodeStrict reads one JSON value. An unknown or wrongly typed field is an Invalid
// error that names it in plain words.
func DecodeStrict(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return Refuse(Invalid, "task.after-json")
		}
		return nil
	}
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.ErrUnexpectedEOF) {
		return Refuse(Invalid, "task.bad-json", err)
	}
	if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return Refuse(Invalid, "task.unknown-json-field", name)
	}
	if own, ok := errors.AsType[message.Speaker](err); ok {
		return Refusal(Invalid, own.Says())
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return Refusal(Invalid, message.Plain(strings.TrimPrefix(err.Error(), "json: ")))
	}
	phrase := message.New("task.wrong-type", message.New("task.type-"+typeName(wrong.Type)), wrong.Value)
	if wrong.Field != "" {
		phrase = message.New("common.about", wrong.Field, phrase)
	}
	return Refusal(Invalid, phrase).Of(wrong.Field)
}

func typeName(t reflect.Type) string {
	if t == reflect.TypeFor[Duration]() {
		return "duration"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "switch"
	case reflect.Int, reflect.Int64:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "list"
	default:
		return "object"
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
		return Refuse(TooLarge, "task.many-values", most)
	}
	return nil
}
