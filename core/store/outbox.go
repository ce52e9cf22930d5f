package store

import (
	"time"

	"errand/core/ops"
	"errand/core/store/queries"
	"errand/core/task"
)

// Message is something to send to an address, which is its URL. The desktop's is empty.
type Message struct {
	ID int64
	ops.Delivery
	Body string
}

// Post puts a webhook, or a notice, in the outbox.
func (tx *Tx) Post(run int64, url string, body any) { tx.PostAt(0, run, url, body) }

// PostAt is Post for a message that is not due before a time.
func (tx *Tx) PostAt(at task.Time, run int64, url string, body any) {
	tx.note(tx.write.Post(ctx, queries.PostParams{Run: run, URL: url, NextAt: int64(at), Body: tx.json(body)}))
}

// PendingBodies gives all that waits for an address, oldest first.
func (r *Reader) PendingBodies(url string) ([]string, error) { return r.q.PendingBodies(ctx, url) }

// CountPending is how many messages wait for an address.
func (r *Reader) CountPending(url string) (int, error) {
	count, err := r.q.CountPending(ctx, url)
	return int(count), err
}

// ReschedulePending makes all that waits for an address due at a time, with all its tries ahead of it.
func (tx *Tx) ReschedulePending(url string, at task.Time) {
	tx.note(tx.write.ReschedulePending(ctx, queries.ReschedulePendingParams{URL: url, NextAt: int64(at)}))
}

// DeletePending drops all that waits for an address.
func (tx *Tx) DeletePending(url string) { tx.note(tx.write.DeletePending(ctx, url)) }

func deliveryOf(row *queries.Outbox) ops.Delivery {
	return ops.Delivery{URL: row.URL, State: row.State, Attempts: int(row.Attempts), LastAt: task.Time(row.LastAt), NextAt: task.Time(row.NextAt), Result: row.Result}
}

// DueMessages gives all notices, and the next message that is due for each address, those
// that have failed least first, and then the newest: a server's dead addresses may be many.
func (r *Reader) DueMessages(now task.Time) ([]Message, error) {
	rows, err := r.q.DueMessages(ctx, int64(now))
	return convert(rows, func(row *queries.Outbox) Message { return Message{row.ID, deliveryOf(row), row.Body} }), err
}

// NextMessage is when the first message after a time is due, or 0.
func (r *Reader) NextMessage(after task.Time) (next task.Time, err error) {
	at, err := orZero(r.q.NextMessage(ctx, int64(after)))
	return task.Time(at), err
}

// Deliveries gives what was posted about a run, except to the desktop.
func (r *Reader) Deliveries(run int64) ([]ops.Delivery, error) {
	rows, err := r.q.Deliveries(ctx, run)
	return convert(rows, deliveryOf), err
}

// SaveDelivery records an attempt.
func (tx *Tx) SaveDelivery(m *Message) {
	tx.note(tx.write.SaveDelivery(ctx, queries.SaveDeliveryParams{
		ID: m.ID, State: m.State, Attempts: int64(m.Attempts), LastAt: int64(m.LastAt), NextAt: int64(m.NextAt), Result: m.Result,
	}))
}

// ShareFailure counts a call that got no answer against all else that is due for its address,
// which then waits by delays too, or is given up. They come due just before m does.
func (tx *Tx) ShareFailure(m *Message, delays []time.Duration) {
	tx.note(tx.write.ShareFailure(ctx, queries.ShareFailureParams{ID: m.ID, URL: m.URL, At: int64(m.LastAt), Result: m.Result, Delays: tx.json(delays)}))
}

// DeleteMessage removes a notice that has been shown.
func (tx *Tx) DeleteMessage(id int64) { tx.note(tx.write.DeleteMessage(ctx, id)) }
