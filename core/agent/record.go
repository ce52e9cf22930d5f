package agent

import (
	"strings"
	"time"

	"errand/core/task"
)

// Record is the file in which a CLI keeps a session that the user has in their terminal.
type Record struct{ Folder, Pattern string }

// Recorder is the Dialect of a CLI whose Invocation names a Record. The format is the CLI's own
// affair, so only the transcript rests on it.
type Recorder interface {
	Recorded(r *Reader, line []byte)
}

// Recorded reads a line of that file.
func (r *Reader) Recorded(line []byte, now time.Time) []task.Event {
	r.Now, r.events = now, nil
	if recorder, ok := r.dialect.(Recorder); ok {
		recorder.Recorded(r, line)
	}
	return r.events
}

// UserSaid records what the user has typed.
func (r *Reader) UserSaid(text string) {
	if text = Clip(strings.TrimSpace(text), MaxMessageBytes); text != "" {
		r.emit(task.Event{Kind: "reply", Text: text})
	}
}

// Ran records a tool call that is known only with its result.
func (r *Reader) Ran(id string, c Call, output string, failed bool) {
	r.Called(id, c)
	r.Returned(id, output, failed)
}
