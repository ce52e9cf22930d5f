package agent

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/core/lazy"
	"errand/core/message"
	"errand/core/task"
)

// FaultKind sorts a CLI's errors by what helps.
type FaultKind string

// The kinds of fault.
const (
	Limit   FaultKind = "limit"   // wait for the reset
	Offline FaultKind = "offline" // the network or the service is down: wait
	Auth    FaultKind = "auth"    // sign in
	Credit  FaultKind = "credit"  // pay
	Lost    FaultKind = "lost"    // the session cannot go on: start another
	Budget  FaultKind = "budget"  // the cap given to the CLI was reached
	Setup   FaultKind = "setup"   // a flag or the model is wrong: the same call would fail again
	Refusal FaultKind = "refusal" // the model, or a filter before it, will not answer
	Overrun FaultKind = "overrun" // the answer was cut at the cap on its length
	Other   FaultKind = "other"
)

// Fault is an error that the CLI itself reported. It never comes from the model's words
// or a tool's output, which may quote anything.
type Fault struct {
	Kind  FaultKind `json:"kind"`
	Text  string    `json:"text"`
	Until task.Time `json:"until,omitempty"` // when a limit resets, if known
	// Phrase is Text in any language, where the words are Errand's own.
	Phrase message.Phrase `json:"phrase,omitzero"`
}

// OwnFault is a fault that Errand puts into words, where the CLI has none.
func OwnFault(kind FaultKind, says message.Phrase) *Fault {
	return &Fault{Kind: kind, Text: says.String(), Phrase: says}
}

// Says is the fault's text.
func (f *Fault) Says() message.Phrase { return f.Phrase.Or(f.Text) }

var httpStatus = lazy.Regexp(`(?:status:?|"code":|api error:) ?([45]\d\d)\b`)

// Classify sorts an error by its HTTP status, where there is one, and by its words.
func (r *Reader) Classify(status int, text string) *Fault {
	text = Head(strings.TrimSpace(text), MaxDetailBytes)
	lower := strings.ToLower(text)
	if found := httpStatus().FindStringSubmatch(lower); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1])
	}
	f := &Fault{Kind: Other, Text: text}
	switch {
	case status == 402 || ContainsAny(lower, "credit balance", "insufficient_quota", "insufficient balance", "insufficient credits",
		"quota exceeded. check your plan", "out of credits", "spend cap", "spending cap", "billing hard limit", "credits are depleted"):
		f.Kind = Credit
	case ContainsAny(lower, "at capacity", "no capacity", "capacity is unavailable", "high load"): // the service's own, even with a 429
		f.Kind = Offline
	case status != 429 && ContainsAny(lower, "content_filter", "content filter", "usage policy", "content management policy", "safety reasons",
		"flagged for", "flagged as", "response was blocked"):
		f.Kind = Refusal
	case status == 0 && ContainsAny(lower, "reason: max_output_tokens", "output token maximum", "response was truncated"):
		f.Kind = Overrun
	case status == 429 || ContainsAny(lower, "usage limit", "hit your", "rate limit", "exhausted your", "too many requests", "out of extra usage",
		"quota will reset", "exceeded your current quota", "quota exceeded for", "resource_exhausted", "resource has been exhausted"):
		f.Kind, f.Until = Limit, resetTime(text, r.Now)
	case status >= 500 || status == 408:
		f.Kind = Offline
	case status == 401 || status == 403 ||
		ContainsAny(lower, "not logged in", "api key", "api_key", "api-key", "unauthorized", "authentication", "sign in again", "log in again"):
		f.Kind = Auth
	case ContainsAny(lower, "no conversation found", "prompt is too long", "context window", "context length", "context_length", "context limit",
		"input token count", "input is too long", "encrypted content", "another account", "different account"):
		f.Kind = Lost
	case status == 404 || strings.Contains(lower, "model") && ContainsAny(lower, "not found", "not exist", "not supported"):
		f.Kind = Setup
	case status < 400 && ContainsAny(lower, "connect", "network", "fetch failed", "timed out", "timeout",
		"enotfound", "eai_again", "overloaded", "high demand", "internal server error", "unavailable"):
		f.Kind = Offline
	}
	return f
}

// Fail records the error that ended the turn.
func (r *Reader) Fail(f *Fault) {
	if r.Fault == nil || r.Fault.Text != f.Text {
		r.emit(task.Event{Kind: "notice", Text: f.Text, Phrase: f.Phrase})
	}
	r.Fault, r.Finished, r.Retries = f, false, 0
}

// Retrying records an error after which the CLI tries again by itself.
func (r *Reader) Retrying(f *Fault) {
	r.emit(task.Event{Kind: "notice", Text: f.Text, Phrase: f.Phrase})
	r.Fault, r.Finished = f, false
	r.Retries++
}

// StartupError reads the errors that come on standard error before the model has answered.
func (r *Reader) StartupError(line string, kind FaultKind, signs ...string) {
	if !r.Active && r.Fault == nil && ContainsAny(line, signs...) {
		r.Fail(&Fault{Kind: kind, Text: Head(ansi.Strip(line), MaxDetailBytes)})
	}
}
