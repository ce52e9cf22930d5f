package store

import (
	"encoding/json"

	fastjson "github.com/segmentio/encoding/json"

	"errand/core/message"
)

// decode reads a column of JSON, whose damage must not fail the whole query. Empty or
// damaged text gives the zero value.
func decode[T any, Text string | []byte](text Text) (value T, err error) {
	if len(text) == 0 {
		return value, nil
	}
	var read T
	if err = fastjson.Unmarshal([]byte(text), &read); err == nil {
		value = read
	}
	return value, err
}

// phrases decodes each text once. The runs of a long list mostly say the same few things.
type phrases map[string]message.Phrase

func (known phrases) decode(text string) message.Phrase {
	p, ok := known[text]
	if !ok {
		p, _ = decode[message.Phrase](text) // the run still has its English
		known[text] = p
	}
	return p
}

// array is a list as one argument, for json_each.
func array[T int64 | string](list []T) string {
	data, _ := json.Marshal(append([]T{}, list...)) // numbers and text always can be
	return string(data)
}

func (tx *Tx) json(value any) string {
	data, err := json.Marshal(value)
	tx.note(err)
	return string(data)
}

func (tx *Tx) phrase(p message.Phrase) string {
	if p.IsZero() {
		return ""
	}
	return tx.json(p)
}
