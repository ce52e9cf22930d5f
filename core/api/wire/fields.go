package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/schedule"
	"errand/core/task"
)

// Fields is a JSON object from one of the older APIs or their files. Those pass over
// unknown fields, and tell a field that is left out from one that is cleared. Fields are
// read one at a time, and the first fault is kept for Err.
type Fields struct {
	raw    map[string]json.RawMessage
	prefix string
	err    *error // shared with the objects inside
}

// ReadFields reads a request's body. Any trouble is kept for Err.
func ReadFields(r *http.Request) Fields {
	body, err := Body(r)
	if err != nil {
		return Fields{err: &err}
	}
	return ParseFields(body)
}

// ParseFields reads an object. No text at all is an empty one.
func ParseFields(data []byte) Fields {
	f := Fields{err: new(error)}
	if len(bytes.TrimSpace(data)) > 0 {
		*f.err = task.DecodeStrict(data, &f.raw)
	}
	return f
}

// Err is the first fault so far.
func (f Fields) Err() error { return *f.err }

// Len counts the fields.
func (f Fields) Len() int { return len(f.raw) }

// Has is true for a field that is there, even as null.
func (f Fields) Has(name string) bool { return f.raw[name] != nil }

// Refuse records a fault in a field.
func (f Fields) Refuse(name string, code message.Code, args ...any) {
	if *f.err == nil {
		*f.err = Invalid(f.prefix+name, code, args...)
	}
}

// Get reads a field, giving zero if it is absent, null or of the wrong type.
func Get[T any](f Fields, name string) (value T) {
	if raw := f.raw[name]; raw != nil {
		// The plugins are JavaScript, where 3.0 is a whole number.
		if whole, fraction, _ := bytes.Cut(raw, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
			raw = whole
		}
		if err := task.DecodeStrict(raw, &value); err != nil {
			f.Refuse(name, "common.plain", err)
		}
	}
	return value
}

// Text reads a text field, trimmed.
func (f Fields) Text(name string) string { return strings.TrimSpace(Get[string](f, name)) }

// Object reads a field that is itself an object.
func (f Fields) Object(name string) Fields {
	return Fields{Get[map[string]json.RawMessage](f, name), f.prefix + name + ".", f.err}
}

// Duration reads a number of units. Zero or less is none.
func (f Fields) Duration(name string, unit time.Duration) task.Duration {
	d, err := task.ParseDuration(fmt.Sprintf("%.0fms", max(Get[float64](f, name), 0)*float64(unit.Milliseconds())))
	if err != nil {
		f.Refuse(name, "api.too-long")
	}
	return d
}

// Time reads epoch milliseconds, or text in one of the usual spellings.
func (f Fields) Time(name string) task.Time {
	var ms float64
	switch v := Get[any](f, name).(type) {
	case nil:
		return 0
	case float64:
		ms = v
	case string:
		if v == "" {
			return 0
		}
		at, err := schedule.ParseTime(v, time.Now().In(host.Zone()))
		if err != nil {
			f.Refuse(name, "common.plain", err)
		}
		ms = float64(at.UnixMilli())
	}
	if ms < 1 || ms > float64(task.LastTime) {
		f.Refuse(name, "api.not-a-time")
		return 0
	}
	return task.Time(ms)
}

// Invalid refuses a field, spelled as the caller spelled it.
func Invalid(field string, code message.Code, args ...any) error {
	refusal := task.Refusal(task.Invalid, message.New("common.about", field, message.New(code, args...)))
	refusal.Field = field
	return refusal
}

// Older is the reply of an older API to an error: only the English, with the field at fault
// under the name that this API has for it.
func Older(r *http.Request, err error, names map[string]string) Reply {
	reply := Refusal(r, err)
	refusal := reply.Body.(*task.Error)
	text := refusal.Message
	if key, cause, ok := strings.Cut(text, ": "); ok && refusal.Field != "" && task.Kebab(key) == task.Kebab(refusal.Field) {
		name := camel(strings.TrimPrefix(refusal.Field, "defaults."))
		if older, ok := names[name]; ok {
			name = older
		}
		text = name + ": " + cause
	}
	return Reply{reply.Status, map[string]string{"error": text}}
}

// camel turns max-rounds into maxRounds.
func camel(key string) string {
	parts := strings.Split(key, "-")
	for i, part := range parts {
		if i > 0 && part != "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, "")
}
