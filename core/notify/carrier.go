package notify

import (
	"context"
	"slices"

	"errand/core/engine"
	"errand/core/message"
	"errand/core/task"
)

// Carrier is one way to reach the user. The outbox does all else: storing, retrying, and
// keeping a dead receiver from delaying the others.
type Carrier interface {
	// Takes says whether an address is this carrier's.
	Takes(address string) bool
	// Send makes one try. The body is the JSON that the engine posted.
	Send(ctx context.Context, address string, body []byte) Receipt
}

// Receipt is how one try went.
type Receipt struct {
	Status Status
	Result message.Phrase // the receiver's status, or the error; it is shown, so it must hold no secret
}

// Status says what the outbox is to do next.
type Status int

// The statuses.
const (
	Unanswered Status = iota // try again later, and likewise all else for this address
	Refused                  // try this message again later
	Gone                     // give it up
	Delivered
)

// Setup is what carriers may use.
type Setup struct {
	Engine *engine.Engine
	Alert  func(task.Notice) // shows a notice on the desktop; nil without one
	Secret string            // signs webhooks
}

var registered []func(Setup) Carrier

// register adds a carrier from its own file: var _ = register(...).
func register(open func(Setup) Carrier) struct{} {
	registered = append(registered, open)
	return struct{}{}
}

// carriers gives them in the order in which they are asked. The webhook takes what is left.
func carriers(s Setup) (all []Carrier) {
	for _, open := range registered {
		all = append(all, open(s))
	}
	return append(all, webhook{s.Secret})
}

func (o *Outbox) carrierFor(address string) Carrier {
	return o.carriers[slices.IndexFunc(o.carriers, func(c Carrier) bool { return c.Takes(address) })]
}
