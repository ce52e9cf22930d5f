package ops

import "errand/core/message"

// Operations on all tasks as files.
var (
	TaskExport = define[ExportRequest, Export]("task.export", "Give every task as a file that is fit to commit: without secrets, and with ~ for the home.")
	TaskApply  = define[Application, Applied]("task.apply", "Create and update tasks from files, all or none. Nothing is run again or deleted.")
)

// ExportRequest may be empty.
type ExportRequest struct {
	// Keep has variables, as NAME=value, that are no secrets. Others are left out unless they are plainly harmless.
	Keep []string `json:"keep,omitempty"`
}

// Export has a file for each task that can be read, by name.
type Export struct {
	Files []ExportedFile `json:"files"`
	// Unreadable names the tasks whose definitions are damaged. They have no file.
	Unreadable []string `json:"unreadable,omitempty"`
}

// ExportedFile is one task.
type ExportedFile struct {
	Name    string   `json:"name"`
	File    string   `json:"file"` // a name that every file system takes
	Text    string   `json:"text,omitempty"`
	LeftOut []string `json:"leftOut,omitempty"` // where it may have secrets: webhook, env.NAME, or a field
}

// Application is a set of task files.
type Application struct {
	Once
	Files []TaskFile `json:"files"`
	// Folder is the full path from which a workdir that starts with a dot counts.
	Folder string `json:"folder,omitempty"`
	DryRun bool   `json:"dryRun,omitempty"`
}

// TaskFile is a file's name and content.
type TaskFile struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// Applied says what became of each file, or would.
type Applied struct {
	Rows   []AppliedRow `json:"rows"`
	Others []string     `json:"others"` // tasks outside the archive that have no file, and were left alone
	DryRun bool         `json:"dryRun,omitempty"`
}

// AppliedRow is one file.
type AppliedRow struct {
	File    string   `json:"file"`
	Name    string   `json:"name"`
	Outcome string   `json:"outcome" enum:"created,updated,unchanged"`
	Changed []string `json:"changed,omitempty"` // the keys that differed
	Queued  bool     `json:"queued,omitempty"`  // it is new and has no schedule, so it runs now
	Missing []string `json:"missing,omitempty"` // secrets that the file leaves out, and the task lacks

	Note       string         `json:"note,omitempty"`
	NotePhrase message.Phrase `json:"notePhrase,omitzero"`
}

// AddNotes adds to what is said of the row.
func (r *AppliedRow) AddNotes(notes ...message.Phrase) {
	if len(notes) > 0 {
		r.NotePhrase = message.Sentences(append([]message.Phrase{r.NotePhrase}, notes...)...)
		r.Note = r.NotePhrase.String()
	}
}
