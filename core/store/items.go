package store

import (
	"errand/core/item"
	"errand/core/store/queries"
	"errand/core/task"
)

// Poll is a task's polling: the poll that is under way, and how the last one fared.
type Poll struct {
	Current string // its id, or ""
	Last    task.Poll
}

// Poll gives the zero value for a task that has never polled.
func (r *Reader) Poll(key int64) (Poll, error) {
	row, err := orZero(r.q.Poll(ctx, key))
	last, _ := decode[task.Poll](row.Last) // the next poll replaces one that cannot be read
	return Poll{row.Current, last}, err
}

// CurrentPoll is a poll that has begun and whose result is not stored yet.
type CurrentPoll = queries.CurrentPollsRow

// CurrentPolls lists them all.
func (r *Reader) CurrentPolls() ([]CurrentPoll, error) { return r.q.CurrentPolls(ctx) }

// SavePoll stores a task's polling.
func (tx *Tx) SavePoll(key int64, p Poll) {
	tx.note(tx.write.SavePoll(ctx, queries.SavePollParams{Task: key, Current: p.Current, Last: tx.json(p.Last)}))
}

// SortItems leaves out the items that a task has seen, and gives the others by whether they are held already.
func (r *Reader) SortItems(key int64, items []item.Item) (fresh, held []item.Item, err error) {
	keys := convert(items, func(it *item.Item) int64 { return it.Key })
	rows, err := r.q.UnseenItems(ctx, queries.UnseenItemsParams{Task: key, Items: array(keys)})
	for _, row := range rows {
		if row.Held {
			held = append(held, items[row.Place])
		} else {
			fresh = append(fresh, items[row.Place])
		}
	}
	return fresh, held, err
}

// HeldItems gives the oldest of the items that wait for a poll to start them, and counts them all.
func (r *Reader) HeldItems(key int64, most int) ([]item.Item, int, error) {
	rows, err := r.q.HeldItems(ctx, queries.HeldItemsParams{Task: key, Most: int64(most)})
	count := int64(len(rows))
	if err == nil && len(rows) == most {
		count, err = r.q.CountHeldItems(ctx, key)
	}
	return convert(rows, func(row *queries.HeldItemsRow) item.Item { return item.Item{Key: row.Item, Text: string(row.Text)} }), int(count), err
}

// HoldItem keeps an item until its turn, unless it has been seen or is held already.
func (tx *Tx) HoldItem(key int64, it item.Item) {
	tx.note(tx.write.HoldItem(ctx, queries.HoldItemParams{Task: key, Item: it.Key, Text: []byte(it.Text)}))
}

// DropHeldItems forgets what is held, so that it is new again.
func (tx *Tx) DropHeldItems(key int64) { tx.note(tx.write.DropHeldItems(ctx, key)) }

// SeeItem remembers, for as long as the task exists, that an item has had its run.
func (tx *Tx) SeeItem(key, itemKey int64) {
	tx.note(tx.write.SeeItem(ctx, queries.SeeItemParams{Task: key, Item: itemKey}))
	tx.note(tx.write.ReleaseItem(ctx, queries.ReleaseItemParams{Task: key, Item: itemKey}))
}

// Input is the item that a run was given.
type Input struct {
	Text  string
	Typed bool // the user handed it over; no poll found it
}

// Input gives the zero value for a run that has none.
func (r *Reader) Input(run int64) (Input, error) {
	row, err := orZero(r.q.Input(ctx, run))
	return Input{string(row.Text), row.Typed}, err
}

// SaveInput stores a new run's item.
func (tx *Tx) SaveInput(run int64, in Input) {
	tx.note(tx.write.SaveInput(ctx, queries.SaveInputParams{Run: run, Text: []byte(in.Text), Typed: in.Typed}))
}

// CopyInput gives a reply the item of the run that it answers, if that has one.
func (tx *Tx) CopyInput(from, to int64) {
	tx.note(tx.write.CopyInput(ctx, queries.CopyInputParams{Earlier: from, Later: to}))
}
