package taskfile

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// entry is one "key: value" of a header, with the lines that continue it.
type entry struct {
	line       int
	key, value string // a line that is no entry has no key
	more       []string
}

// bare is the value without its quotes and remark, in lower case.
func (e entry) bare() string { return strings.ToLower(strings.Trim(withoutComment(e.value), `"'`)) }

var (
	oddKey    = lazy.Regexp(`^([\w$@./-]{1,60})\s*:(?:\s+(.*))?$`) // ms.date, _id, $schema
	tomlEntry = lazy.Regexp(`^(\s*)["']?([\w.-]+)["']?\s*=\s*`)
	tomlTable = lazy.Regexp(`^\[+([\w.-]+)\]+$`)
)

// splitEntries cuts up a header whose first line has the given number.
func (f *File) splitEntries(lines []string, first int) (entries []entry, err error) {
	for at := 0; at < len(lines); at++ {
		text := trim(lines[at])
		if text == "" || text[0] == '#' {
			continue
		}
		if err := f.spendEntry(first + at); err != nil {
			return nil, err
		}
		key, value, ok := cutKey(text)
		if m := oddKey().FindStringSubmatch(text); !ok && m != nil {
			key, value = m[1], m[2]
		} else if !ok {
			entries = append(entries, entry{line: first + at, value: text})
			continue
		}
		e := entry{first + at, key, value, continuation(lines[at+1:], indent(lines[at]), value)}
		if len(e.more) > maxYAML/2 && !opensBlock(value) {
			return nil, refuseLine(e.line, "taskfile.much-yaml", maxYAML>>10, maxOpen)
		}
		entries = append(entries, e)
		at += len(e.more)
	}
	return entries, nil
}

// fromTOML respells the lines of a +++ header as entries. A table becomes a key, with the rest below it.
func fromTOML(lines []string) []string {
	respelt, margin := make([]string, len(lines)), ""
	for i, line := range lines {
		if m := tomlTable().FindStringSubmatch(trim(line)); m != nil {
			respelt[i], margin = m[1]+":", "  "
		} else {
			respelt[i] = margin + tomlEntry().ReplaceAllString(line, "$1$2: ")
		}
	}
	return respelt
}

// readHeaderComment takes the entries of a header comment, all of which must be Errand's.
func (f *File) readHeaderComment(lines []string, first int) error {
	entries, err := f.splitEntries(lines, first)
	for i := 0; err == nil && i < len(entries); i++ {
		if field, known := findField(entries[i].key, entries[i].value); known {
			err = f.take(field, entries[i])
		} else {
			err = refuseUnknown(entries[i])
		}
	}
	return err
}

// readFrontMatter takes Errand's entries, and passes over those of other tools.
func (f *File) readFrontMatter(lines []string, first int) error {
	entries, err := f.splitEntries(lines, first)
	if err != nil {
		return err
	}
	f.origin.learn(entries)
	for _, e := range entries { // first, since a slip changes how the other entries are read
		if _, known := findHeaderField(e); !known && f.origin.isSlip(e) {
			return refuseUnknown(e)
		}
	}
	for _, e := range entries {
		f.restrictions.learn(e)
		if field, known := findHeaderField(e); known {
			err = f.takeOrPassOver(field, e)
		} else if e.key != "" {
			f.passOver(e.key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) take(field task.Field, e entry) error {
	if task.SameKey(e.key, "schedule") && field.Name == "at" && namesWeekday().MatchString(e.bare()) {
		return refuseLine(e.line, "taskfile.unclear-schedule", message.Quote(e.value, 40))
	}
	parsed, err := f.readValue(field, e.value, e.more)
	if err == nil {
		err = f.set(field, parsed, e.line)
	}
	if err != nil {
		return task.Refuse(task.Invalid, "taskfile.line", e.line, err)
	}
	return nil
}

var namesWeekday = lazy.Regexp(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(?:,? (?:at )?\d\d?(?::\d\d)? ?(?:[ap]m)?)?$`)

func refuseUnknown(e entry) error {
	if e.key == "" {
		return refuseLine(e.line, "taskfile.not-a-field", message.Quote(e.value, 40))
	}
	if likely := likelyKey(e.key, e.value); likely != "" {
		return refuseLine(e.line, "taskfile.misspelt-field", strconv.Quote(e.key), likely)
	}
	return refuseLine(e.line, "taskfile.unknown-field", strconv.Quote(e.key))
}

func (f *File) passOver(key string) {
	const mostNamed = 50
	if len(f.PassedOver) < mostNamed && !slices.Contains(f.PassedOver, key) {
		f.PassedOver = append(f.PassedOver, key)
	}
}

// State is what a file says of its task beside the definition.
type State struct {
	Paused   *bool `json:"paused,omitempty"`
	Archived *bool `json:"archived,omitempty"`
	// Finished is true for a task that runs once, and has.
	Finished bool `json:"finished,omitempty"`
	// LeftOut names the secrets that the file lacks: webhook, env.NAME, or a field with a Mask in it.
	LeftOut []string `json:"leftOut,omitempty"`
	// ExpandHome names the texts in which ~ stands for the home folder.
	ExpandHome []string `json:"expandHome,omitempty"`
}

// stateFields are in the order of State.
var stateFields = []task.Field{
	{Name: "paused", Key: "paused", Type: reflect.TypeFor[bool]()},
	{Name: "archived", Key: "archived", Type: reflect.TypeFor[bool]()},
	{Name: "finished", Key: "finished", Type: reflect.TypeFor[bool]()},
	{Name: "leftOut", Key: "left-out", Type: reflect.TypeFor[[]string]()},
	{Name: "expandHome", Key: "expand-home", Type: reflect.TypeFor[[]string]()},
}

func findHeaderField(e entry) (task.Field, bool) {
	if i := slices.IndexFunc(stateFields, func(f task.Field) bool { return task.SameKey(e.key, f.Name) }); i >= 0 {
		return stateFields[i], true
	}
	return findField(e.key, e.value)
}

// takeState moves what is no part of a definition out of the patch.
func (f *File) takeState() error {
	state := task.Patch{}
	for _, field := range stateFields {
		if value, given := f.Patch[field.Name]; given {
			state[field.Name] = value
			delete(f.Patch, field.Name)
		}
	}
	if len(state) == 0 {
		return nil
	}
	return task.Assign(reflect.ValueOf(&f.State).Elem(), state)
}
