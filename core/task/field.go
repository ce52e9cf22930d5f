package task

import (
	"encoding/json"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"errand/core/message"
)

// Field describes one field of Spec, as read from its tags.
type Field struct {
	Name      string // in JSON: maxRounds
	Key       string // in files and flags: max-rounds
	Help      string
	Type      reflect.Type // with any pointer removed
	Enum      []string
	Min, Max  int // both zero unless the field is a number
	Own       bool
	AgentOnly bool
	Tag       reflect.StructTag // for what only the board needs
	index     int
}

// Fields lists every field in the order of its declaration.
var Fields = sync.OnceValue(func() []Field {
	var fields []Field
	for f := range reflect.TypeFor[Spec]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		field := Field{Name: name, Key: Kebab(name), Help: f.Tag.Get("help"), Type: f.Type, Tag: f.Tag, index: f.Index[0]}
		if f.Type.Kind() == reflect.Pointer {
			field.Type = f.Type.Elem()
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			field.Enum = strings.Split(enum, ",")
		}
		field.Min, field.Max = TagRange(f.Tag)
		_, field.Own = f.Tag.Lookup("own")
		_, field.AgentOnly = f.Tag.Lookup("agent")
		fields = append(fields, field)
	}
	return fields
})

// ScheduleFields have the clock start a task. It has at most one of them.
var ScheduleFields = sync.OnceValue(func() (fields []Field) {
	for _, rule := range triggerRules {
		if f, ok := FindField(string(rule.kind)); ok && rule.scheduled {
			fields = append(fields, f)
		}
	}
	return fields
})

// TagRange reads a range:"LOW,HIGH" tag, giving zeros where there is none.
func TagRange(tag reflect.StructTag) (low, high int) {
	from, to, _ := strings.Cut(tag.Get("range"), ",")
	low, _ = strconv.Atoi(from)
	high, _ = strconv.Atoi(to)
	return low, high
}

// FindField accepts any spelling of a name: max-rounds, maxRounds, MAX_ROUNDS.
func FindField(key string) (Field, bool) {
	f, ok := fieldsByKey()[FoldKey(key)]
	return f, ok
}

var fieldsByKey = sync.OnceValue(func() map[string]Field {
	byKey := map[string]Field{}
	for _, f := range Fields() {
		byKey[FoldKey(f.Name)] = f
	}
	return byKey
})

// SameKey compares a key as someone wrote it with a JSON name.
func SameKey(key, name string) bool { return strings.EqualFold(FoldKey(key), name) }

// FoldKey gives a key in lower case, without what parts its words.
func FoldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// Kebab turns maxRounds into max-rounds.
func Kebab(name string) string {
	var out strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			out.WriteByte('-')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// In gives the field's place in s.
func (f Field) In(s *Spec) reflect.Value { return reflect.ValueOf(s).Elem().Field(f.index) }

// Parse turns text, as typed after a flag or a key, into the field's value in a Patch.
// Empty text, where it is allowed, gives nil. A list gets one item and a map one pair.
func (f Field) Parse(text string) (any, error) {
	if err := f.RefuseBlank(text); err != nil || text == "" {
		return nil, err
	}
	switch {
	case f.Name == "command":
		return text, nil
	case f.Enum != nil:
		for _, choice := range f.Enum {
			if SameKey(text, strings.ReplaceAll(choice, "-", "")) {
				return choice, nil
			}
		}
		return strings.ToLower(text), nil
	case f.Name == "priority" && priorities[strings.ToLower(text)] != 0:
		return priorities[strings.ToLower(text)], nil
	}
	value, err := ParseText(f.Type, text)
	if err != nil {
		return nil, Blame(f.Name, err)
	}
	return value, nil
}

var priorities = map[string]int{"lowest": 1, "low": 3, "normal": 5, "medium": 5, "high": 8, "highest": 10, "urgent": 10, "critical": 10}

// ParseAll is Parse for a field that was given several times. Lists and maps gather every
// text; for other fields the last text counts.
func (f Field) ParseAll(texts []string) (all any, err error) {
	for _, text := range texts {
		value, err := f.Parse(text)
		if err != nil {
			return nil, err
		}
		if list, ok := all.([]string); ok {
			list = append(list, text)
			all = list
		} else if pairs, ok := all.(map[string]string); ok {
			maps.Copy(pairs, value.(map[string]string))
		} else {
			all = value
		}
	}
	return all, nil
}

// ParseText reads text as a value of one of the types that fields and settings have.
func ParseText(t reflect.Type, text string) (any, error) {
	switch t.Kind() {
	case reflect.Int64:
		return ParseDuration(text)
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return nil, message.Error("task.bad-integer", message.Quote(text, 40))
		}
		return n, nil
	case reflect.Float64:
		var n float64
		if json.Unmarshal([]byte(text), &n) != nil {
			return nil, message.Error("task.bad-number", message.Quote(text, 40))
		}
		return n, nil
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return nil, message.Error("task.bad-switch", message.Quote(text, 40))
	case reflect.Slice:
		return []string{text}, nil
	case reflect.Map:
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, message.Error("task.bad-pair")
		}
		return map[string]string{name: value}, nil
	case reflect.Struct:
		words, err := SplitWords(text)
		if err != nil || len(words) == 0 {
			return nil, message.Error("task.bad-program")
		}
		return CLI{Command: words[0], Args: JoinWords(words[1:])}, nil
	default:
		return text, nil
	}
}

// Inherit fills the unset fields that a task of its kind can take from elsewhere. Every list and start calls it, so it copies no Field.
func (s *Spec) Inherit(from *Spec) {
	fields, isAgent := Fields(), s.IsAgent()
	own, given := reflect.ValueOf(s).Elem(), reflect.ValueOf(from).Elem()
	for i := range fields {
		f := &fields[i]
		if value := given.Field(f.index); !f.Own && (isAgent || !f.AgentOnly) && !value.IsZero() && own.Field(f.index).IsZero() {
			own.Field(f.index).Set(value)
		}
	}
}
