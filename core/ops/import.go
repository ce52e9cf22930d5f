package ops

import (
	"errand/core/message"
	"errand/core/task"
)

// ImportRequest names what to import. Without a source, both plugins' usual folders are
// tried. Text is a crontab's content, in place of Path.
type ImportRequest struct {
	Source   string `json:"source,omitempty" enum:"timer-agent,autoqueue,crontab"`
	Path     string `json:"path,omitempty"`
	Text     string `json:"text,omitempty"`
	DryRun   bool   `json:"dryRun,omitempty"`
	Activate bool   `json:"activate,omitempty"`
	// System reads a crontab whose lines name an account before the command. Its jobs run as the user.
	System bool `json:"system,omitempty"`
	// Only, if given, has the ids of the rows to import and activate. The others are left alone, and out of the report.
	Only []string `json:"only,omitzero"`
}

// ImportReport says what became of each row.
type ImportReport struct {
	Rows           []ImportRow      `json:"rows"`
	Warnings       []string         `json:"warnings"`
	WarningPhrases []message.Phrase `json:"warningPhrases,omitempty"`
}

// Warn adds a warning.
func (r *ImportReport) Warn(p message.Phrase) {
	r.Warnings, r.WarningPhrases = append(r.Warnings, p.String()), append(r.WarningPhrases, p)
}

// ImportRow is one row of a source.
type ImportRow struct {
	Source      string         `json:"source"`
	Where       string         `json:"where"` // its id, key or line
	WherePhrase message.Phrase `json:"wherePhrase,omitzero"`
	ID          string         `json:"id,omitempty"`        // the same on every import
	Line        string         `json:"line,omitempty"`      // a crontab's, as it stands there
	NextRunAt   task.Time      `json:"nextRunAt,omitempty"` // once it is active
	Timezone    string         `json:"timezone,omitempty"`  // in which its cron expression is read
	Name        string         `json:"name,omitempty"`
	Outcome     string         `json:"outcome" enum:"imported,known,activated,refused"`
	Note        string         `json:"note,omitempty"`
	NotePhrase  message.Phrase `json:"notePhrase,omitzero"`
}

// SetNote says what is to be said of the row.
func (r *ImportRow) SetNote(p message.Phrase) { r.Note, r.NotePhrase = p.String(), p }
