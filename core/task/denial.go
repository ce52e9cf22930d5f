package task

import "errand/core/message"

// Denial is something that an agent tried and was refused.
type Denial struct {
	Tool   string `json:"tool"`
	Detail string `json:"detail,omitempty"`
	// DetailPhrase is Detail in any language, where the words are Errand's own.
	DetailPhrase message.Phrase `json:"detailPhrase,omitzero"`
	// Allow is what would permit exactly this: an entry for the allow field, or
	// "network". It is empty where nothing narrow would do.
	Allow string `json:"allow,omitempty"`
}

// Same is true if two denials tell of one refusal.
func (d Denial) Same(other Denial) bool {
	return d.Tool == other.Tool && d.Detail == other.Detail && d.Allow == other.Allow
}

// Says is the detail.
func (d Denial) Says() message.Phrase { return d.DetailPhrase.Or(d.Detail) }

// AllowNetwork is the Denial.Allow of an attempt to reach the network.
const AllowNetwork = "network"
