package agent

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"errand/core/task"
)

// Decode reads an event, leaving out any field whose type has changed.
func Decode(line []byte, into any) bool {
	err := json.Unmarshal(line, into)
	_, partly := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || partly
}

// UnixTime gives none for a time that no calendar could show.
func UnixTime(seconds int64) task.Time {
	if seconds <= 0 || seconds > 1e11 {
		return 0
	}
	return task.Time(seconds * 1000)
}

// TextOf reads content that is either text or a list of blocks with text.
func TextOf(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	return strings.Join(TextsOf(content), "\n")
}

// TextsOf gives the text of each block in a list.
func TextsOf(content json.RawMessage) (texts []string) {
	var blocks []struct{ Text string }
	Decode(content, &blocks)
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return texts
}

// ContainsAny is true if one of the parts is in text.
func ContainsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// Object is a JSON object.
type Object = map[string]any

// Encode gives JSON. For text and lists of text that is also TOML.
func Encode(value any) string {
	data, _ := json.Marshal(value) // only maps, lists and text
	return string(data)
}
