package ops

import "errand/core/task"

// LogQuery asks for output. Offsets count bytes over all of the run's rounds.
type LogQuery struct {
	RunRef
	Offset int64 `json:"offset,omitempty"` // negative counts back from the end
	Limit  int   `json:"limit,omitempty"`  // bytes; 256 KiB if 0, and 4 MiB at most
	Wait   bool  `json:"wait,omitempty"`   // block until there is output at Offset or the run has ended
}

// LogChunk is a piece of output, cut between characters.
type LogChunk struct {
	Run    int64  `json:"run"`
	Text   string `json:"text"`
	Offset int64  `json:"offset"`
	Next   int64  `json:"next"`
	Size   int64  `json:"size"`
	Ended  bool   `json:"ended"` // the run has ended and nothing follows Next
}

// TranscriptQuery asks for the events after a cursor from an earlier reply.
type TranscriptQuery struct {
	RunRef
	Cursor string `json:"cursor,omitempty"`
	Wait   bool   `json:"wait,omitempty"` // block until there are events or the run has ended
}

// Transcript is the next batch of events.
type Transcript struct {
	Run    int64        `json:"run"`
	Events []task.Event `json:"events"`
	Cursor string       `json:"cursor"`
	Ended  bool         `json:"ended"`
}
