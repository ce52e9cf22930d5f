package store

import (
	"slices"

	"errand/core/store/queries"
	"errand/core/task"
)

// RememberedReplies is how many of a task's replies outlast their runs.
const RememberedReplies = 10

func replies(rows []queries.Reply, err error) ([]task.Reply, error) {
	return convert(rows, func(row *queries.Reply) task.Reply {
		return task.Reply{ID: row.ID, At: task.Time(row.At), Text: row.Text, Opens: row.Opens != 0, TakenAt: task.Time(row.TakenAt)}
	}), err
}

// AddReply stores what the user has written to a run. holder is that run, or the one that the reply opens.
func (tx *Tx) AddReply(to *task.Run, holder int64, r task.Reply) {
	row := queries.AddReplyParams{Task: to.TaskKey, Item: to.ItemKey, Run: holder, At: int64(r.At), Text: r.Text}
	if r.Opens {
		row.Opens = 1
	}
	tx.note(tx.write.AddReply(ctx, row))
	tx.note(tx.write.PruneReplies(ctx, queries.PruneRepliesParams{Task: to.TaskKey, Keep: RememberedReplies}))
}

// RepliesTo gives a run's, oldest first.
func (r *Reader) RepliesTo(run int64) ([]task.Reply, error) { return replies(r.q.RepliesTo(ctx, run)) }

// RepliesBefore gives the last that were written to a task's other runs, oldest first.
func (r *Reader) RepliesBefore(taskKey, run int64) ([]task.Reply, error) {
	list, err := replies(r.q.LastReplies(ctx, queries.LastRepliesParams{Task: taskKey, Run: run, Most: RememberedReplies}))
	slices.Reverse(list)
	return list, err
}

// TakeReplies notes when the agent took each of some replies, by id.
func (tx *Tx) TakeReplies(taken map[int64]task.Time) {
	for id, at := range taken {
		tx.note(tx.write.TakeReply(ctx, queries.TakeReplyParams{ID: id, TakenAt: int64(at)}))
	}
}

// AdoptReplies hands a starting run those that the earlier runs of its task and item ended without taking.
func (tx *Tx) AdoptReplies(run *Run) {
	tx.note(tx.write.AdoptReplies(ctx, queries.AdoptRepliesParams{Task: run.TaskKey, Item: run.ItemKey, Run: run.ID}))
}
