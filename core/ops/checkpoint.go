package ops

import "errand/core/message"

// Checkpoint describes what was kept of a checkout round an agent's run in it.
type Checkpoint struct {
	Checkout      string         `json:"checkout"`
	Problem       string         `json:"problem,omitempty"` // why the run's changes are not known
	ProblemPhrase message.Phrase `json:"problemPhrase,omitzero"`
	// NotHeld is what undo cannot bring back: huge files, large ignored folders and nested
	// repositories. A folder ends in a slash. It is cut at 100, and MoreNotHeld counts the rest.
	NotHeld     []string `json:"notHeld,omitempty"`
	MoreNotHeld int      `json:"moreNotHeld,omitempty"`
	// Ignored is the files that the run changed and git ignores, which the diff leaves out. It is cut likewise.
	Ignored     []string `json:"ignored,omitempty"`
	MoreIgnored int      `json:"moreIgnored,omitempty"`
	Undoable    bool     `json:"undoable,omitempty"` // the run has ended, and changed something
	Undone      bool     `json:"undone,omitempty"`
}
