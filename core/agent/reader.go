package agent

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"errand/core/lazy"
	"errand/core/sandbox"
	"errand/core/task"
)

// Bounds on what is kept of a round, whatever the CLI prints.
const (
	MaxMessageBytes = 256 << 10
	MaxResultBytes  = 8 << 10
	MaxDetailBytes  = 500
	MaxOpenCalls    = 1000
	// MaxDenials is how many different denials a run lists.
	MaxDenials = 50
)

// Outcome is what a round's output adds up to.
type Outcome struct {
	Session  string   `json:"session,omitempty"`
	Final    string   `json:"final,omitempty"`    // the last message
	Before   string   `json:"before,omitempty"`   // the one before it, if no tool call lies between
	Active   bool     `json:"active,omitempty"`   // the model answered
	Finished bool     `json:"finished,omitempty"` // the CLI ended the turn without an error
	Capped   bool     `json:"capped,omitempty"`   // by a cap on its steps, in the midst of the work
	Calls    int      `json:"calls,omitempty"`
	Tried    []string `json:"tried,omitempty"` // the last few tool calls, in a line each
	Fault    *Fault   `json:"fault,omitempty"` // the CLI's own error, unless the model answered after it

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

	SubAgents []string // the sessions that this one has started, whose journals are read too

	Notes task.Notes // where the CLI has said that it cannot do as it is set up to

	Began time.Time       // the round
	Now   time.Time       // when the line came
	Open  map[string]Call // the tool calls that have no result yet, by id
	Heard []int64         // the messages that a Listener has taken since this was last emptied

	adapter Adapter
	traits  Traits
	access  sandbox.Policy
	dialect Dialect
	events  []task.Event
	last    [sha256.Size]byte
	talking bool // no tool call since the last message
}

// NewReader reads the output of an adapter's CLI that runs with the given access.
func NewReader(adapter Adapter, access sandbox.Policy) *Reader {
	return &Reader{Open: map[string]Call{}, adapter: adapter, traits: adapter.Traits(), access: access, dialect: adapter.Dialect()}
}

// Line reads one line. The zone of now is the one that the CLI prints times in.
func (r *Reader) Line(stderr bool, line []byte, now time.Time) []task.Event {
	r.Now, r.events = now, nil
	line = bytes.TrimRight(line, "\r\n")
	if stderr {
		r.dialect.Stderr(r, Head(string(line), MaxResultBytes))
	} else {
		r.dialect.Stdout(r, line)
	}
	return r.events
}

// Journal reads a line of the file in which the CLI records its session, or that of a sub-agent.
func (r *Reader) Journal(subAgent string, line []byte, now time.Time) []task.Event {
	r.Now, r.events = now, nil
	if journaler, ok := r.dialect.(Journaler); ok && subAgent == "" {
		journaler.Journal(r, line)
	} else if delegator, ok := r.dialect.(Delegator); ok {
		delegator.SubAgentJournal(r, subAgent, line)
	}
	return r.events
}

// End gives the outcome once the output has ended.
func (r *Reader) End() Outcome {
	r.dialect.End(r)
	if status := ReadStatus(r.Final); status.Word == StatusBlocked && r.adapter != Plain { // told what it lacks, it may not even try
		r.denyNew("sandbox", r.access.Mentioned(status.Why))
	}
	return r.Outcome
}

func (r *Reader) emit(e task.Event) {
	e.At = task.At(r.Now)
	r.events = append(r.events, e)
}

// Notice passes on a remark of the CLI's own.
func (r *Reader) Notice(text string) {
	r.emit(task.Event{Kind: "notice", Text: Head(text, MaxResultBytes)})
}

var sessionID = lazy.Regexp(`^\w[\w.:-]{0,199}$`)

// IsSessionID is true for an id that is safe as an argument and in a file's name.
func IsSessionID(id string) bool { return sessionID().MatchString(id) }

// SetSession ignores an id that is not safe.
func (r *Reader) SetSession(id string) {
	if id != r.Session && IsSessionID(id) {
		r.Session = id
	}
}

// Answered notes that the model is at work, so any earlier error has passed.
func (r *Reader) Answered() { r.Active, r.Finished, r.Fault, r.Retries = true, false, nil, 0 }

// Finish notes that the CLI has ended the turn without an error.
func (r *Reader) Finish() { r.Finished, r.Fault, r.Retries = true, nil, 0 }

// Say records a whole message of the model's.
func (r *Reader) Say(text string) {
	if text = Clip(strings.TrimSpace(text), MaxMessageBytes); text == "" {
		return
	}
	r.Answered()
	r.Before = ""
	if r.talking {
		r.Before = r.Final
	}
	r.Final, r.talking = text, true
	r.emit(task.Event{Kind: "message", Text: text})
}

// SetQuota records the share of a usage window that is spent.
func (r *Reader) SetQuota(window string, used float64, resetsAt int64) {
	r.Quotas = slices.DeleteFunc(r.Quotas, func(q task.Quota) bool { return q.Window == window })
	if len(r.Quotas) < 10 {
		r.Quotas = append(r.Quotas, task.Quota{Window: Head(window, 40), Used: min(max(used, 0), 1), ResetsAt: UnixTime(resetsAt)})
	}
}
