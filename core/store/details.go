package store

import (
	"cmp"
	"encoding/json"

	"errand/core/store/queries"
	"errand/core/task"
)

// Details is the bulky part of a run. Only the engine reads Progress and Snapshot.
type Details struct {
	Words    string
	Output   string
	Rounds   []task.Round
	Progress json.RawMessage
	Snapshot json.RawMessage
}

// Details gives the zero value for a run that has none yet, and for any part that is not JSON.
func (r *Reader) Details(run int64) (d Details, err error) {
	row, err := orZero(r.q.Details(ctx, run))
	d = Details{Words: row.Words, Output: row.Output, Progress: validJSON(row.Progress), Snapshot: validJSON(row.Snapshot)}
	d.Rounds, _ = decode[[]task.Round](row.Rounds)
	return d, err
}

func validJSON(text string) json.RawMessage {
	if data := []byte(text); json.Valid(data) {
		return data
	}
	return nil
}

// Rounds reads just the rounds.
func (r *Reader) Rounds(run int64) (rounds []task.Round, err error) {
	text, err := orZero(r.q.Rounds(ctx, run))
	rounds, _ = decode[[]task.Round](text)
	return rounds, err
}

// LastWords gives the task's newest report from an agent that had something to say, and its run.
func (r *Reader) LastWords(key int64) (run int64, words string, err error) {
	row, err := orZero(r.q.LastWords(ctx, key))
	return row.Run, row.Words, err
}

// SaveDetails stores a run's details.
func (tx *Tx) SaveDetails(run int64, d *Details) {
	tx.note(tx.write.SaveDetails(ctx, queries.SaveDetailsParams{
		Run: run, Words: d.Words, Output: d.Output, Rounds: tx.json(d.Rounds), Progress: string(d.Progress), Snapshot: cmp.Or(string(d.Snapshot), "null"),
	}))
}

// Trashed is a deleted run whose files remain. Worktree is that part of its snapshot.
type Trashed = queries.TrashRow

// Trash lists some deleted runs.
func (r *Reader) Trash() ([]Trashed, error) {
	return r.q.Trash(ctx)
}

// Forget takes a run out of the trash, with its finished webhooks.
func (tx *Tx) Forget(run int64) {
	tx.note(tx.write.DeleteFromTrash(ctx, run))
	tx.note(tx.write.DeleteFinishedWebhooks(ctx, run))
}
