package notify

import (
	"context"
	"slices"

	"errand/core/task"
)

// Channel is one way to reach the user. The outbox does all else: storing, retrying, and
// keeping a dead receiver from delaying the others.
type Channel interface {
	// Takes says whether an address is this channel's.
	Takes(address string) bool
	// Send makes one try. The body is the JSON that the engine posted.
	Send(ctx context.Context, address string, body []byte) Receipt
}

// Receipt is how one try went.
type Receipt struct {
	Fate   Fate
	Result string // the receiver's status, or the error; it is shown, so it must hold no secret
}

// Fate says what the outbox is to do next.
type Fate int

// The fates.
const (
	Unanswered Fate = iota // try again later, and likewise all else for this address
	Refused                // try this message again later
	Gone                   // give it up
	Delivered
)

// Setup is what channels may use.
type Setup struct {
	Alert  func(task.Notice) // shows a notice on the desktop; nil without one
	Secret string            // signs webhooks
}

var registered []func(Setup) Channel

// register adds a channel from its own file: var _ = register(...).
func register(open func(Setup) Channel) struct{} {
	registered = append(registered, open)
	return struct{}{}
}

// channels gives them in the order in which they are asked. The webhook takes what is left.
func channels(s Setup) (all []Channel) {
	for _, open := range registered {
		all = append(all, open(s))
	}
	return append(all, webhook{s.Secret})
}

func (o *Outbox) channelFor(address string) Channel {
	return o.channels[slices.IndexFunc(o.channels, func(c Channel) bool { return c.Takes(address) })]
}
