package taskfile

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"errand/core/task"
)

// Format writes a task as a file that Parse reads back unchanged. The header is valid
// YAML, for the sake of editors and other tools.
func Format(spec task.Spec) []byte { return format(spec, State{}) }

func format(spec task.Spec, state State) []byte {
	var out bytes.Buffer
	out.WriteString("---\n")
	asBody := spec.IsAgent() && readsBack(spec.Prompt)
	patch := spec.Patch()
	for _, f := range task.Fields() {
		switch value, isSet := patch[f.Name]; {
		case f.Name == "workdir" && !isSet:
			// Said outright, or errand add would fill in the current folder.
			out.WriteString("workdir: # none\n")
		case f.Name == "command" && isSet:
			writeCommand(&out, spec)
		case isSet && (f.Name != "prompt" || !asBody):
			writeEntry(&out, f.Key, value)
		}
	}
	for i, field := range stateFields {
		if v := reflect.ValueOf(state).Field(i); !v.IsZero() {
			writeEntry(&out, field.Key, reflect.Indirect(v).Interface())
		}
	}
	out.WriteString("---\n")
	if asBody {
		out.WriteString(spec.Prompt + "\n")
	}
	return out.Bytes()
}

// readsBack is false for a prompt that would be trimmed, or taken for a header.
func readsBack(prompt string) bool {
	patch, err := Parse([]byte("---\n---\n" + prompt + "\n"))
	return err == nil && len(patch) == 1 && patch["prompt"] == prompt
}

// writeCommand prefers one line to a list of words.
func writeCommand(out *bytes.Buffer, spec task.Spec) {
	var back task.Spec
	line := spec.CommandLine()
	if back.Apply(task.Patch{"command": line, "shell": spec.Shell}) == nil && slices.Equal(back.Command, spec.Command) {
		writeEntry(out, "command", line)
	} else {
		writeEntry(out, "command", spec.Command)
	}
}

func writeEntry(out *bytes.Buffer, key string, value any) {
	switch v := value.(type) {
	case []string:
		if len(v) > 0 {
			fmt.Fprintf(out, "%s:\n", key)
		}
		for _, item := range v {
			fmt.Fprintf(out, "  - %s\n", quote(item))
		}
	case map[string]string:
		if len(v) > 0 {
			fmt.Fprintf(out, "%s:\n", key)
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			fmt.Fprintf(out, "  %s: %s\n", quote(name), quote(v[name]))
		}
	case task.CLI:
		writeEntry(out, key, map[string]string{"command": v.Command, "args": v.Args})
	default:
		text := fmt.Sprint(v)
		if reflect.TypeOf(v).Kind() == reflect.String {
			text = quote(text)
		}
		fmt.Fprintf(out, "%s: %s\n", key, text)
	}
}

// quote leaves text bare only where both YAML and readValue take it as it stands.
func quote(text string) string {
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) }
	switch {
	case strings.ContainsFunc(text, isOdd):
		return strconv.Quote(text)
	case text == "", text == "~", text != trim(text), strings.EqualFold(text, "null"),
		strings.IndexAny(text, "-?:,[]{}#&*!|>'\"%@`<=.") == 0 && !strings.HasPrefix(text, "./"),
		strings.Contains(text+" ", ": "), strings.Contains(text, " #"), strings.Contains(text, "<<"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return text
}
