package landing

import (
	"encoding/json"
	"log/slog"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/workcopy/repo"
)

// result is the work of a run and of the replies to it.
type result struct {
	store.Result `json:"-"`

	Repo   string            `json:"repo"`
	Common string            `json:"common,omitempty"` // the git folder that all its worktrees share
	Base   string            `json:"base"`             // by name
	Branch string            `json:"branch"`
	Older  map[string]string `json:"older,omitempty"`  // the branches of its earlier runs, and where they stood
	Others []string          `json:"others,omitempty"` // commits that it builds on, and that are not its own
	// Leaders are the runs whose results it started from.
	Leaders []int64 `json:"leaders,omitempty"`

	Work        repo.Work     `json:"work"`
	Size        repo.Size     `json:"size"`
	Warnings    []ops.Warning `json:"warnings,omitempty"`
	Check       string        `json:"check,omitempty"` // the one that Warnings were found for
	Fingerprint string        `json:"fingerprint,omitempty"`
	// BaseBefore is what it built on before a newer base was merged into it.
	BaseBefore string `json:"baseBefore,omitempty"`
	Revised    bool   `json:"revised,omitempty"`

	Unasked  string         `json:"unasked,omitempty"`  // merge or pr, until its task's land has been acted on
	SentBack bool           `json:"sentBack,omitempty"` // so it never lands unasked
	MergeIn  string         `json:"mergeIn,omitempty"`  // the branch that its next reply gets merged in
	Broke    []check        `json:"broke,omitempty"`    // other results' checks, which it must pass from now on
	Setups   []check        `json:"setups,omitempty"`   // those that went with them
	Note     message.Phrase `json:"note,omitzero"`

	Proposal proposal `json:"proposal,omitzero"`
	Into     string   `json:"into,omitempty"`
	Commit   string   `json:"commit,omitempty"` // on Into: the one that landed it, or that last undid that
	Pending  *pending `json:"pending,omitempty"`
}

// pending is stored before a branch moves, so that the next start can tell what became of it.
type pending struct {
	Move   repo.Move   `json:"move"`
	Stage  store.Stage `json:"stage"` // that the result has once the branch has moved
	Commit string      `json:"commit"`
}

// proposal is a result's pull request.
type proposal struct {
	Branch string   `json:"branch"` // on the remote
	Pushed []string `json:"pushed"` // the commits that Errand has put there
	URL    string   `json:"url,omitempty"`
	// Into is the remote's branch that it is to be merged into, and Work what was last proposed.
	Into repo.Target `json:"into"`
	Work repo.Work   `json:"work"`
}

func decode(row store.Result) *result {
	r := &result{}
	if len(row.Record) > 0 {
		if err := json.Unmarshal(row.Record, r); err != nil { // it is worked out again from its run
			slog.Warn("cannot read a result", "run", row.Run, "cause", err)
			r = &result{}
		}
	}
	r.Result = row
	r.relocate()
	return r
}

// find gives the result that a run is part of, or nil.
func (d *Desk) find(run int64) (*result, error) {
	row, err := d.Store.ResultOf(run)
	if row == nil {
		return nil, err
	}
	return decode(*row), nil
}

func (d *Desk) save(results ...*result) error {
	return d.write(func(tx *store.Tx) { put(tx, results...) })
}

func put(tx *store.Tx, results ...*result) {
	for _, r := range results {
		r.Record, _ = json.Marshal(r) // only text, numbers and lists of them
		tx.SaveResult(r.Result)
	}
}

func (d *Desk) write(change func(*store.Tx)) error {
	defer d.Changed()
	return d.Store.Update(func(tx *store.Tx) error {
		change(tx)
		return tx.Err()
	})
}

// close takes a result off the list. Its branch and copy go when it is tidied.
func (d *Desk) close(r *result, stage store.Stage, note message.Phrase) {
	r.Stage, r.At, r.Note, r.Unasked, r.MergeIn = stage, d.Now(), note, "", ""
	r.Unfinished = stage == store.Landed || stage == store.Discarded
}
