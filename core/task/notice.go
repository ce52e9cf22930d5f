package task

import "errand/core/message"

// Notice is something to tell the user. The tray and the channels word it in their language.
type Notice struct {
	// Kind is one of: ended (State, and the run's Verdict as Reason, say how), approval (an assistant's task waits),
	// rejected (an inbox file; Title is its name), paused (after repeated failures),
	// slow (a command runs far longer than usual), budget (the daily cap is reached),
	// storage (nothing can be saved) and lost (stored data could not be found or read).
	Kind    string         `json:"kind"`
	Task    string         `json:"task,omitempty"`
	Title   string         `json:"title"`
	Run     int64          `json:"run,omitempty"`
	State   State          `json:"state,omitempty"`
	Reason  Reason         `json:"reason,omitempty"`
	Message string         `json:"message,omitempty"` // may quote an agent or a job: untrusted
	Phrase  message.Phrase `json:"phrase,omitzero"`   // Message in any language
}

// NeedsUser is false for a result that is only good to know.
func (n Notice) NeedsUser() bool {
	return n.Kind != "ended" || n.State == Failed || n.Reason == ReasonUnconfirmed || n.Reason == ReasonDenied
}

// Headline says what has happened to the task or file of that name.
func (n Notice) Headline(name string) message.Phrase {
	if n.Kind == "ended" {
		return message.New("common.about", name, n.State.Brief(n.Reason))
	}
	return message.New("notice."+n.Kind, name)
}

// Saying gives the notice with its message.
func (n Notice) Saying(p message.Phrase) Notice {
	n.Message, n.Phrase = p.String(), p
	return n
}
