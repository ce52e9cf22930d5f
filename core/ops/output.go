package ops

import (
	"encoding/base64"
	"unicode/utf8"

	"errand/core/task"
)

// LargestChunk is the most output that one call gives.
const LargestChunk = 4 << 20

// LogQuery asks for output. Offsets count bytes over all of the run's rounds.
type LogQuery struct {
	RunRef
	Offset int64 `json:"offset,omitempty"` // negative counts back from the end
	Limit  int   `json:"limit,omitempty"`  // bytes; 256 KiB if 0, and 4 MiB at most
	Wait   bool  `json:"wait,omitempty"`   // block until there is output at Offset or the run has ended
}

// LogChunk is a piece of output, cut between characters.
//
// JSON text can hold only UTF-8. So the exact bytes travel beside it in Raw, as base64,
// and only where Text has lost some: fill the pair with Carry, and read it with Exact.
type LogChunk struct {
	Run    int64  `json:"run"`
	Text   string `json:"text"`
	Raw    string `json:"raw,omitempty" help:"the exact bytes in base64, if they are not all UTF-8"`
	Offset int64  `json:"offset"`
	Next   int64  `json:"next"`
	Size   int64  `json:"size"`
	Ended  bool   `json:"ended"` // the run has ended and nothing follows Next
}

// Carry gives bytes as text to show and, unless that is exact, as base64.
func Carry(bytes string) (text, raw string) {
	if utf8.ValidString(bytes) {
		return bytes, ""
	}
	return string([]rune(bytes)), base64.StdEncoding.EncodeToString([]byte(bytes))
}

// Exact is the reverse of Carry.
func Exact(text, raw string) (string, error) {
	if raw == "" {
		return text, nil
	}
	bytes, err := base64.StdEncoding.DecodeString(raw)
	return string(bytes), err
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
