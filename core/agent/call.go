package agent

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"errand/core/task"
)

// Call is a tool call, with the parts of its input that say what it touches.
type Call struct {
	tool               string
	command, path, url string
	text               string
	digest             [sha256.Size]byte
}

// NewCall reads a tool's input.
func NewCall(tool string, input Object) Call {
	field := func(names ...string) string {
		for _, name := range names {
			if text, _ := input[name].(string); text != "" {
				return Head(text, MaxResultBytes)
			}
		}
		return ""
	}
	c := Call{
		tool: Head(tool, MaxDetailBytes), command: field("command"), url: field("url"),
		path: field("file_path", "filePath", "notebook_path", "dir_path", "path"),
	}
	c.text = cmp.Or(c.command, c.url, field("pattern", "query"), c.path, field("description", "prompt"))
	delete(input, "description") // a model words it anew for the same call
	whole := Encode(input)
	if c.text == "" && len(input) > 0 {
		c.text = Head(whole, MaxDetailBytes)
	}
	c.digest = sha256.Sum256([]byte(tool + whole))
	return c
}

// Called records that the model has called a tool.
func (r *Reader) Called(id string, c Call) {
	r.Answered()
	r.Calls++
	if r.talking { // a status line that more work follows is no verdict
		r.Final, r.talking = ReadStatus(r.Final).Report, false
	}
	if len(r.Open) >= MaxOpenCalls {
		clear(r.Open)
	}
	r.Open[id] = c
	r.emit(task.Event{Kind: "tool", Tool: c.tool, Text: c.text, CallID: Head(id, MaxDetailBytes)})
}

// Returned records the result of that call.
func (r *Reader) Returned(id, output string, failed bool) {
	c := r.Open[id]
	delete(r.Open, id)
	if digest := sha256.Sum256(append(c.digest[:], output...)); digest != r.last {
		r.last, r.Repeats = digest, 0
	}
	r.Repeats++
	r.noteTried(c, output, failed)
	output = Clip(output, MaxResultBytes)
	r.emit(task.Event{Kind: "result", Tool: c.tool, Text: output, CallID: Head(id, MaxDetailBytes), Failed: failed})
	if c.command != "" && !slices.ContainsFunc(r.access.Commands, func(prefix string) bool {
		return task.Value(r.traits.Sandbox).Grants && strings.HasPrefix(c.command+" ", prefix+" ")
	}) {
		r.FindSandboxDenial(c.tool, c.command, output, failed)
	}
}

const maxTried = 12

func (r *Reader) noteTried(c Call, output string, failed bool) {
	line := c.tool + ": " + task.OneLine(Head(c.text, 200))
	if failed {
		line += " (failed: " + task.OneLine(Clip(output, 200)) + ")"
	}
	if !slices.Contains(r.Tried, line) {
		r.Tried = append(r.Tried[max(len(r.Tried)+1-maxTried, 0):], line)
	}
}
