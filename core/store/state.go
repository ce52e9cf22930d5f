package store

import (
	"reflect"

	"encoding/json"

	"errand/core/store/queries"
)

// spareSuffix marks the key of a value's second copy.
const spareSuffix = " (spare)"

// Save stores a value under a key, as JSON, and twice: the settings are one such value,
// and nothing can run properly without them.
func (tx *Tx) Save(key string, value any) {
	tx.note(tx.write.SaveValue(ctx, queries.SaveValueParams{Name: key, Spare: key + spareSuffix, Value: tx.json(value)}))
}

// Drop deletes what Save stored.
func (tx *Tx) Drop(key string) {
	tx.note(tx.write.DropValue(ctx, queries.DropValueParams{Name: key, Spare: key + spareSuffix}))
}

// Keys lists the keys that start with a prefix.
func (r *Reader) Keys(prefix string) ([]string, error) {
	return r.q.Keys(ctx, queries.KeysParams{Prefix: prefix, Excluded: "%" + spareSuffix})
}

// Health says how a stored value was found.
type Health int

// The ways in which Recover finds a value.
const (
	Sound     Health = iota // or never saved
	FromSpare               // it cannot be read, but its spare can
	Lost                    // neither can be read
)

// Recover reads a value that Save stored, and leaves into as it is if there is none or it is
// lost. Text that cannot be read stays where it is until the next Save.
func (r *Reader) Recover(key string, into any) (Health, error) {
	health := Sound
	for _, row := range []struct {
		key    string
		health Health
	}{{key, Sound}, {key + spareSuffix, FromSpare}} {
		text, err := first(r.q.Value(ctx, row.key))
		if err != nil {
			return health, err
		} else if text == nil {
			continue
		}
		// A trial first, so that half a value is never taken.
		if trial := reflect.New(reflect.TypeOf(into)); json.Unmarshal([]byte(*text), trial.Interface()) == nil && !trial.Elem().IsNil() {
			return row.health, json.Unmarshal([]byte(*text), into)
		}
		health = Lost
	}
	return health, nil
}

// Load is Recover for a value that Errand can do without.
func (r *Reader) Load(key string, into any) error {
	_, err := r.Recover(key, into)
	return err
}
