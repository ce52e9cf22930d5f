package agent

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/sandbox"
	"errand/core/task"
)

// Bounds on what is kept of a round, whatever the CLI prints.
const (
	maxMessageBytes = 256 << 10
	maxResultBytes  = 8 << 10
	maxDetailBytes  = 500
	maxOpenCalls    = 1000
	// MaxDenials is how many different denials a run lists.
	MaxDenials = 50
)

// Outcome is what a round's output adds up to.
type Outcome struct {
	Session  string `json:"session,omitempty"`
	Final    string `json:"final,omitempty"`    // the last message
	Before   string `json:"before,omitempty"`   // the one before it, if no tool call lies between
	Active   bool   `json:"active,omitempty"`   // the model answered
	Finished bool   `json:"finished,omitempty"` // the CLI ended the turn without an error
	Capped   bool   `json:"capped,omitempty"`   // by a cap on its steps, in the midst of the work
	Calls    int    `json:"calls,omitempty"`
	Fault    *Fault `json:"fault,omitempty"` // the CLI's own error, unless the model answered after it

	Round   Usage         `json:"round"` // spent in this process
	Total   Usage         `json:"total"` // spent over the whole session, where the CLI says
	Quotas  []task.Quota  `json:"quotas,omitempty"`
	Denials []task.Denial `json:"denials,omitempty"`
}

// Usage is what was spent. Tokens count input, cached or not, and output.
type Usage struct {
	USD    float64 `json:"usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"`
}

// Reader turns one round's output into events and an Outcome. It skips what it cannot
// read: CLIs add events, and have been known to splice one line into another.
type Reader struct {
	Outcome
	Retries    int  // of the request that gave Fault, so far
	Repeats    int  // of the same tool call with the same result, running
	Background bool // the CLI has work of its own going on, and may begin another turn

	adapter string
	access  sandbox.Policy
	dialect dialect
	now     time.Time
	events  []task.Event
	open    map[string]call
	last    [sha256.Size]byte
	talking bool // no tool call since the last message
}

// dialect is one CLI's output format.
type dialect interface {
	stdout(r *Reader, line []byte)
	stderr(r *Reader, line string)
	end(r *Reader)
}

// NewReader reads the output of an adapter's CLI that runs with the given access.
func NewReader(adapter string, access sandbox.Policy) *Reader {
	r := &Reader{adapter: adapter, access: access, open: map[string]call{}}
	switch adapter {
	case Claude:
		r.dialect = &claude{}
	case Codex:
		r.dialect = &codex{}
	case Gemini:
		r.dialect = &gemini{}
	case OpenCode:
		r.dialect = openCode{}
	default:
		r.dialect = &plain{}
	}
	return r
}

// Line reads one line. The zone of now is the one that the CLI prints times in.
func (r *Reader) Line(stderr bool, line []byte, now time.Time) []task.Event {
	r.now, r.events = now, nil
	line = bytes.TrimRight(line, "\r\n")
	if stderr {
		r.dialect.stderr(r, Head(string(line), maxResultBytes))
	} else {
		r.dialect.stdout(r, line)
	}
	return r.events
}

// End gives the outcome once the output has ended.
func (r *Reader) End() Outcome {
	r.dialect.end(r)
	if status := ReadStatus(r.Final); status.Word == StatusBlocked && r.adapter != Plain { // told what it lacks, it may not even try
		r.denyNew("sandbox", r.access.Mentioned(status.Why))
	}
	return r.Outcome
}

// decode reads an event, leaving out any field whose type has changed.
func decode(line []byte, into any) bool {
	err := json.Unmarshal(line, into)
	_, partly := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || partly
}

func (r *Reader) emit(e task.Event) {
	e.At = task.At(r.now)
	r.events = append(r.events, e)
}

func (r *Reader) notice(text string) {
	r.emit(task.Event{Kind: "notice", Text: Head(text, maxResultBytes)})
}

var sessionID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.:-]{0,199}$`) })

// IsSessionID is true for an id that is safe as an argument and in a file's name.
func IsSessionID(id string) bool { return sessionID().MatchString(id) }

func (r *Reader) setSession(id string) {
	if id != r.Session && IsSessionID(id) {
		r.Session = id
	}
}

// answered notes that the model is at work, so any earlier error has passed.
func (r *Reader) answered() { r.Active, r.Finished, r.Fault, r.Retries = true, false, nil, 0 }

func (r *Reader) finish() { r.Finished, r.Fault, r.Retries = true, nil, 0 }

func (r *Reader) say(text string) {
	if text = Clip(strings.TrimSpace(text), maxMessageBytes); text == "" {
		return
	}
	r.answered()
	r.Before = ""
	if r.talking {
		r.Before = r.Final
	}
	r.Final, r.talking = text, true
	r.emit(task.Event{Kind: "message", Text: text})
}

// call is a tool call, with the parts of its input that say what it touches.
type call struct {
	tool               string
	command, path, url string
	text               string
	digest             [sha256.Size]byte
}

func newCall(tool string, input object) call {
	field := func(names ...string) string {
		for _, name := range names {
			if text, _ := input[name].(string); text != "" {
				return Head(text, maxResultBytes)
			}
		}
		return ""
	}
	c := call{
		tool: Head(tool, maxDetailBytes), command: field("command"), url: field("url"),
		path: field("file_path", "filePath", "notebook_path", "dir_path", "path"),
	}
	c.text = cmp.Or(c.command, c.url, field("pattern", "query"), c.path, field("description", "prompt"))
	delete(input, "description") // a model words it anew for the same call
	whole := encode(input)
	if c.text == "" && len(input) > 0 {
		c.text = Head(whole, maxDetailBytes)
	}
	c.digest = sha256.Sum256([]byte(tool + whole))
	return c
}

func (r *Reader) called(id string, c call) {
	r.answered()
	r.Calls++
	if r.talking { // a status line that more work follows is no verdict
		r.Final, r.talking = ReadStatus(r.Final).Report, false
	}
	if len(r.open) >= maxOpenCalls {
		clear(r.open)
	}
	r.open[id] = c
	r.emit(task.Event{Kind: "tool", Tool: c.tool, Text: c.text, CallID: Head(id, maxDetailBytes)})
}

func (r *Reader) returned(id, output string, failed bool) {
	c := r.open[id]
	delete(r.open, id)
	if digest := sha256.Sum256(append(c.digest[:], output...)); digest != r.last {
		r.last, r.Repeats = digest, 0
	}
	r.Repeats++
	output = Clip(output, maxResultBytes)
	r.emit(task.Event{Kind: "result", Tool: c.tool, Text: output, CallID: Head(id, maxDetailBytes), Failed: failed})
	if c.command != "" && !slices.ContainsFunc(r.access.Commands, func(prefix string) bool { return r.adapter == Claude && strings.HasPrefix(c.command+" ", prefix+" ") }) {
		r.findSandboxDenial(c.tool, c.command, output, failed)
	}
}

func (r *Reader) setQuota(window string, used float64, resetsAt int64) {
	r.Quotas = slices.DeleteFunc(r.Quotas, func(q task.Quota) bool { return q.Window == window })
	if len(r.Quotas) < 10 {
		r.Quotas = append(r.Quotas, task.Quota{Window: Head(window, 40), Used: min(max(used, 0), 1), ResetsAt: unixTime(resetsAt)})
	}
}

// unixTime gives none for a time that no calendar could show.
func unixTime(seconds int64) task.Time {
	if seconds <= 0 || seconds > 1e11 {
		return 0
	}
	return task.Time(seconds * 1000)
}

// textOf reads content that is either text or a list of blocks with text.
func textOf(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	return strings.Join(textsOf(content), "\n")
}

func textsOf(content json.RawMessage) (texts []string) {
	var blocks []struct{ Text string }
	decode(content, &blocks)
	for _, block := range blocks {
		texts = append(texts, block.Text)
	}
	return texts
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
