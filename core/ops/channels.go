package ops

import "errand/core/task"

// Operations on channels. They are added, changed and removed as settings.
var (
	ChannelList = define[None, Channels]("channel.list", "List the channels, with how each is doing. URLs are masked.")
	ChannelTest = define[ChannelRef, ChannelTrial]("channel.test", "Send a test to a channel now, and say how that went.")
)

// Channels are sorted by name.
type Channels struct {
	Channels []ChannelState `json:"channels"`
}

// ChannelState is a channel and how it is doing.
type ChannelState struct {
	Name    string    `json:"name"`
	Target  string    `json:"target"` // its masked URL, or its command
	Digest  string    `json:"digest,omitempty"`
	State   string    `json:"state" enum:"untried,works,fails"`
	LastAt  task.Time `json:"lastAt"`  // of the last try
	Waiting int       `json:"waiting"` // messages to be sent
	Held    int       `json:"held"`    // results for the next digest
	Note    Remark    `json:"note"`    // all that in words
}

// ChannelRef names a channel.
type ChannelRef struct {
	Name string `json:"name"`
}

// ChannelTrial is how a test went.
type ChannelTrial struct {
	Name      string `json:"name"`
	Delivered bool   `json:"delivered"`
	Note      Remark `json:"note"`
}
