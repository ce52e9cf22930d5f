package store

import (
	"errand/core/message"
	"errand/core/task"
)

// The outbox knows a channel by its name after one of these, so it never holds the URL.
const (
	ToChannel = "channel:"
	ToDigest  = "digest:" // results that wait to be summed up
)

// LastTry is how the latest message to a channel went. At is 0 if there has been none.
type LastTry struct {
	At     task.Time      `json:"at"`
	Failed bool           `json:"failed"`
	Silent bool           `json:"silent"` // it failed for want of an answer
	Result message.Phrase `json:"result,omitzero"`
}

// LastTry reads what SaveLastTry stored.
func (r *Reader) LastTry(channel string) (try LastTry, err error) {
	err = r.Load(ToChannel+channel, &try)
	return try, err
}

// SaveLastTry outlasts the message, which goes when its run does.
func (tx *Tx) SaveLastTry(channel string, try LastTry) { tx.Save(ToChannel+channel, try) }

// DropLastTry is for a channel that is gone, or leads somewhere else now.
func (tx *Tx) DropLastTry(channel string) { tx.Drop(ToChannel + channel) }
