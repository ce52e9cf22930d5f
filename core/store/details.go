package store

import (
	"encoding/json"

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
	err = r.one(`SELECT words, output, rounds, progress, snapshot FROM details WHERE run = ?`, []any{run},
		&d.Words, &d.Output, lenientColumn{&d.Rounds, func(error) {}}, (*[]byte)(&d.Progress), (*[]byte)(&d.Snapshot))
	if !json.Valid(d.Progress) {
		d.Progress = nil
	}
	if !json.Valid(d.Snapshot) {
		d.Snapshot = nil
	}
	return d, err
}

// Rounds reads just the rounds.
func (r *Reader) Rounds(run int64) (rounds []task.Round, err error) {
	err = r.one(`SELECT rounds FROM details WHERE run = ?`, []any{run}, lenientColumn{&rounds, func(error) {}})
	return rounds, err
}

// LastWords gives the task's newest report from an agent that had something to say.
func (r *Reader) LastWords(key int64) (words string, err error) {
	err = r.one(`SELECT words FROM runs CROSS JOIN details ON run = id WHERE task = ? AND words != ''
		ORDER BY state = 'done' AND reason != 'nothing' DESC, id DESC LIMIT 1`, []any{key}, &words)
	return words, err
}

// SaveDetails stores a run's details.
func (tx *Tx) SaveDetails(run int64, d *Details) {
	snapshot := string(d.Snapshot)
	if snapshot == "" {
		snapshot = "null"
	}
	tx.exec(`INSERT INTO details VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT DO UPDATE SET (words, output, rounds, progress, snapshot) = (?2, ?3, ?4, ?5, ?6)`,
		run, d.Words, d.Output, tx.json(d.Rounds), string(d.Progress), snapshot)
}

// Trashed is a deleted run whose files remain. Worktree is that part of its snapshot.
type Trashed struct {
	Run      int64
	Worktree []byte
}

// Trash lists some deleted runs.
func (r *Reader) Trash() ([]Trashed, error) {
	return all(r, `SELECT run, worktree FROM trash LIMIT 500`, nil, func(t *Trashed) []any { return []any{&t.Run, &t.Worktree} })
}

// Forget takes a run out of the trash, with its finished webhooks.
func (tx *Tx) Forget(run int64) {
	tx.exec(`DELETE FROM trash WHERE run = ?`, run)
	tx.exec(`DELETE FROM outbox WHERE run = ? AND state != 'pending'`, run)
}
