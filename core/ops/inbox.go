package ops

import "errand/core/settings"

// InboxAdopt does what settings.set refuses: notes in a folder are rarely meant to run.
var InboxAdopt = define[InboxFolder, settings.Settings]("inbox.adopt", "Make a folder the inbox, and run and move the Markdown files that it holds.")

// InboxFolder is a folder's full path.
type InboxFolder struct {
	Folder string `json:"folder"`
}
