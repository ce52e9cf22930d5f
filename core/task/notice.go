package task

import "cmp"

// Succeeded is true for a run that others may build on. An agent that never said it
// had finished has not succeeded.
func (r *Run) Succeeded() bool { return r.State == Done && r.Reason != ReasonUnconfirmed }

// Gist is a run in one line: what it did if it succeeded, and otherwise what went wrong.
func (r *Run) Gist() string {
	if r.Succeeded() {
		return cmp.Or(r.Summary, r.Message)
	}
	return cmp.Or(r.Message, r.Summary)
}

// Notice is something to tell the user. The tray words it in their language.
type Notice struct {
	// Kind is one of: ended (State and Reason say how), approval (an assistant's task waits),
	// rejected (an inbox file; Title is its name), paused (after repeated failures),
	// slow (a command runs far longer than usual), budget (the daily cap is reached) and
	// storage (nothing can be saved).
	Kind    string `json:"kind"`
	Task    string `json:"task,omitempty"`
	Title   string `json:"title"`
	Run     int64  `json:"run,omitempty"`
	State   State  `json:"state,omitempty"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"` // may quote an agent or a job: untrusted
}
