package store

import (
	"time"

	"errand/core/ops"
	"errand/core/task"
)

// Message is a webhook or, without a URL, a notice.
type Message struct {
	ID int64
	ops.Delivery
	Body string
}

// Post puts a webhook, or a notice, in the outbox.
func (tx *Tx) Post(run int64, url string, body any) {
	tx.exec(`INSERT INTO outbox (run, url, state, attempts, last_at, next_at, result, body) VALUES (?, ?, 'pending', 0, 0, 0, '', ?)`, run, url, tx.json(body))
}

func deliveryPlaces(d *ops.Delivery) []any {
	return []any{&d.URL, &d.State, &d.Attempts, &d.LastAt, &d.NextAt, &d.Result}
}

// DueMessages gives all notices, and the next message that is due for each address, those
// that have failed least first, and then the newest: a server's dead addresses may be many.
// It steps from address to address, and reads no backlog.
func (r *Reader) DueMessages(now task.Time) ([]Message, error) {
	const pending = ` FROM outbox INDEXED BY outbox_receiver WHERE state = 'pending' `
	return all(r, `WITH RECURSIVE receivers (address) AS (
			SELECT '' UNION ALL SELECT (SELECT url`+pending+`AND url > address ORDER BY url LIMIT 1) FROM receivers WHERE address NOT NULL)
		SELECT url, state, attempts, last_at, next_at, result, id, body FROM outbox WHERE id IN (
			SELECT id`+pending+`AND url = '' UNION ALL
			SELECT (SELECT id`+pending+`AND url = address AND next_at <= ? ORDER BY next_at, id LIMIT 1) FROM receivers)
		ORDER BY attempts, iif(url = '', id, -id)`, []any{now},
		func(m *Message) []any { return append(deliveryPlaces(&m.Delivery), &m.ID, &m.Body) })
}

// NextMessage is when the first message after a time is due, or 0.
func (r *Reader) NextMessage(after task.Time) (next task.Time, err error) {
	err = r.one(`SELECT next_at FROM outbox WHERE state = 'pending' AND next_at > ? ORDER BY next_at LIMIT 1`, []any{after}, &next)
	return next, err
}

// Deliveries gives a run's webhooks.
func (r *Reader) Deliveries(run int64) ([]ops.Delivery, error) {
	return all(r, `SELECT url, state, attempts, last_at, next_at, result FROM outbox WHERE run = ? AND url != ''`, []any{run}, deliveryPlaces)
}

// SaveDelivery records an attempt.
func (tx *Tx) SaveDelivery(m *Message) {
	tx.exec(`UPDATE outbox SET (state, attempts, last_at, next_at, result) = (?, ?, ?, ?, ?) WHERE id = ?`, m.State, m.Attempts, m.LastAt, m.NextAt, m.Result, m.ID)
}

// ShareFailure counts a call that got no answer against all else that is due for its address,
// which then waits by delays too, or is given up. They come due just before m does.
func (tx *Tx) ShareFailure(m *Message, delays []time.Duration) {
	tx.exec(`UPDATE outbox INDEXED BY outbox_receiver SET attempts = attempts + 1, last_at = ?1, result = ?2,
		next_at = coalesce(?1 + (?3 ->> attempts) / 1000000 - 1, 0), state = iif(?3 ->> attempts IS NULL, 'failed', state)
		WHERE state = 'pending' AND url = ?4 AND next_at <= ?1 AND id != ?5`, m.LastAt, m.Result, tx.json(delays), m.URL, m.ID)
}

// DeleteMessage removes a notice that has been shown.
func (tx *Tx) DeleteMessage(id int64) { tx.exec(`DELETE FROM outbox WHERE id = ?`, id) }

// Request gives what was stored under a request id; the fingerprint is nil if nothing was.
func (r *Reader) Request(id string) (fingerprint, reply []byte, err error) {
	err = r.one(`SELECT fingerprint, reply FROM requests WHERE id = ?`, []any{id}, &fingerprint, &reply)
	return fingerprint, reply, err
}

// SaveRequest remembers a request's reply.
func (tx *Tx) SaveRequest(id string, fingerprint []byte, at task.Time, reply any) {
	tx.exec(`INSERT INTO requests VALUES (?, ?, ?, ?)`, id, fingerprint, at, tx.json(reply))
}

// ForgetBefore drops old request ids, and old webhooks whose runs are gone.
func (tx *Tx) ForgetBefore(at task.Time) {
	tx.exec(`DELETE FROM requests WHERE at < ?`, at)
	tx.exec(`DELETE FROM outbox WHERE state != 'pending' AND last_at < ? AND run NOT IN (SELECT id FROM runs)`, at)
}
