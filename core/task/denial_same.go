package task

import "errand/core/message"

// Same is true if two denials tell of one refusal.
func (d Denial) Same(other Denial) bool {
	return d.Tool == other.Tool && d.Detail == other.Detail && d.Allow == other.Allow
}

// Says is the detail.
func (d Denial) Says() message.Phrase { return message.Plain(d.Detail) }
