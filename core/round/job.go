// Package round builds the process of a run's next round, and watches its output from inside
// the supervisor. What follows from the result is for package outcome to say.
package round

import (
	"encoding/json"
	"time"

	"errand/core/host"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/settings"
	"errand/core/task"
)

// Job is a run's fixed circumstances.
type Job struct {
	Spec         task.Spec // the snapshot, with every default filled in
	TaskID       string
	ScheduledFor task.Time
	Folder       string // absolute, and it exists
	Cache        string // absolute; made when needed
	// Place is where the run's private copy lies. It is zero for a run in the folder itself.
	Place     sandbox.Place
	Home      host.Home
	Protected []string // Errand's own files, which a run must neither read nor write
	// OwnCode is true while a copy holds nothing that an agent wrote.
	OwnCode  bool
	Settings *settings.Settings
	Deadline task.Time
	Zone     *time.Location
	Given    outcome.Given
	Replies  []task.Reply // that the user has written to the run so far
}

// encode is for this package's own plain structs, which always marshal.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
