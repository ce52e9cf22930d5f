package store

import (
	"errand/core/store/queries"
	"errand/core/task"
)

// Request gives what was stored under a request id; the fingerprint is nil if nothing was.
func (r *Reader) Request(id string) (fingerprint, reply []byte, err error) {
	row, err := orZero(r.q.Request(ctx, id))
	return row.Fingerprint, row.Reply, err
}

// SaveRequest remembers a request's reply.
func (tx *Tx) SaveRequest(id string, fingerprint []byte, at task.Time, reply any) {
	tx.note(tx.write.SaveRequest(ctx, queries.SaveRequestParams{ID: id, Fingerprint: fingerprint, At: int64(at), Reply: tx.json(reply)}))
}

// ForgetBefore drops old request ids, and old webhooks whose runs are gone.
func (tx *Tx) ForgetBefore(at task.Time) {
	tx.note(tx.write.DeleteRequestsBefore(ctx, int64(at)))
	tx.note(tx.write.DeleteOrphanedWebhooks(ctx, int64(at)))
}
