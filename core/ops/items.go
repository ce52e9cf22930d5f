package ops

import (
	"errand/core/message"
	"errand/core/task"
)

// Operations for tasks that work through items.
var (
	TaskPreview = define[TaskChange, PollPreview]("task.preview", "Run a task's each line, with any changed fields, and say what a poll would start. Nothing is saved.")
	RunStop     = define[StopRequest, task.Run]("run.stop", "Stop one run, and leave its task's others alone.")
)

// PollPreview is what a poll would do now.
type PollPreview struct {
	Listed  int            `json:"listed"` // items that the line printed
	Seen    int            `json:"seen"`   // those of them that have had their run
	Starts  []PreviewItem  `json:"starts"`
	Held    int            `json:"held"`    // new ones past the cap
	Message string         `json:"message"` // the counts in a sentence
	Phrase  message.Phrase `json:"phrase,omitzero"`
}

// PreviewItem is an item that would get a run.
type PreviewItem struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// StopRequest picks the run to stop.
type StopRequest struct {
	Once
	RunRef
}
