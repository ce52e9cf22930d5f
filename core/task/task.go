package task

import "errand/core/message"

// Task is a stored definition with its flags and its place in time.
type Task struct {
	Key int64  `json:"-"`
	ID  string `json:"id"`
	Spec
	Paused          bool `json:"paused"`
	Archived        bool `json:"archived"`
	NeedsApproval   bool `json:"needsApproval"`
	NextRunAt       Time `json:"nextRunAt"`
	SkipAt          Time `json:"skipAt,omitempty"`          // the time that "skip once" passes over; NextRunAt is the one after
	LastTriggeredAt Time `json:"lastTriggeredAt,omitempty"` // planned time of the last scheduled run, or of a manual one
	ArchivedAt      Time `json:"archivedAt,omitempty"`
	CreatedAt       Time `json:"createdAt"`
	UpdatedAt       Time `json:"updatedAt"`
	// Recent has one letter for each of the last 20 ended runs, oldest first: d done,
	// u unconfirmed, r denied something, n nothing to do, f failed, x stopped, s skipped.
	Recent  string `json:"recent,omitempty"`
	LastRun *Run   `json:"lastRun"`
	// Warnings come with the reply to a change: what will go wrong if nothing is done.
	Warnings       []string         `json:"warnings,omitempty"`
	WarningPhrases []message.Phrase `json:"warningPhrases,omitempty"`
	// Notes come with it too: how a schedule was read, and what may not be meant.
	Notes       []string         `json:"notes,omitempty"`
	NotePhrases []message.Phrase `json:"notePhrases,omitempty"`

	// These follow from the rest and from the task's runs. They are filled in for replies, and never stored.
	Trigger TriggerKind `json:"trigger"`
	Actions []Action    `json:"actions"` // what can be done to it now
}

// SetWarnings replaces the warnings.
func (t *Task) SetWarnings(warnings ...message.Phrase) {
	t.Warnings, t.WarningPhrases = nil, warnings
	for _, warning := range warnings {
		t.Warnings = append(t.Warnings, warning.String())
	}
}

// Note adds notes.
func (t *Task) Note(notes ...message.Phrase) {
	for _, note := range notes {
		t.Notes, t.NotePhrases = append(t.Notes, note.String()), append(t.NotePhrases, note)
	}
}

// Active is true when the clock and the queue may start the task.
func (t *Task) Active() bool { return !t.Paused && !t.Archived && !t.NeedsApproval }
