package store

import (
	"errand/core/ops"
	"errand/core/store/queries"
	"errand/core/task"
)

// Counts fills in the status's stored counts.
func (r *Reader) Counts(s *ops.Status) error {
	tasks, err := r.q.CountTasks(ctx)
	if err != nil {
		return err
	}
	unseen, err := r.q.CountUnseen(ctx)
	s.Tasks, s.Unread, s.NeedsYou = int(tasks), int(unseen.Unread), int(unseen.NeedsYou)
	return err
}

// SetPausedItself notes whether a task is paused by no choice of the user's.
func (tx *Tx) SetPausedItself(key int64, itself bool) {
	tx.note(tx.write.SetPausedItself(ctx, queries.SetPausedItselfParams{Task: key, Itself: itself}))
}

// Failures gives the runs that need the user, newest first.
func (r *Reader) Failures(limit int) ([]task.Run, error) {
	return runs(r.q.Failures(ctx, int64(limit)))
}

// OtherUnread gives the unread runs that are not among the failures, newest first.
func (r *Reader) OtherUnread(limit int) ([]task.Run, error) {
	return runs(r.q.OtherUnread(ctx, int64(limit)))
}

// RecentRuns gives the runs that ended last, leaving out skipped ones.
func (r *Reader) RecentRuns(limit int) ([]task.Run, error) {
	return runs(r.q.RecentRuns(ctx, int64(limit)))
}

// Upcoming gives the next due times, soonest first.
func (r *Reader) Upcoming(limit int) ([]ops.Upcoming, error) {
	rows, err := r.q.Upcoming(ctx, int64(limit))
	return convert(rows, func(row *queries.UpcomingRow) ops.Upcoming {
		return ops.Upcoming{Name: row.Name, Title: row.Title, At: task.Time(row.NextRunAt)}
	}), err
}

// Ending is a task's newest run of one kind since some time, with how many there were.
type Ending struct {
	Kind  string // needsYou, done, nothing or other
	Run   int64
	Count int
	Spending
}

// EndingsSince groups the runs that ended after one time and up to another, newest first.
func (r *Reader) EndingsSince(since, until task.Time) ([]Ending, error) {
	rows, err := r.q.EndingsBetween(ctx, queries.EndingsBetweenParams{Since: int64(since), Until: int64(until)})
	return convert(rows, func(row *queries.EndingsBetweenRow) Ending {
		return Ending{row.Kind, row.Run, int(row.Runs), Spending{row.USD, row.Tokens}}
	}), err
}
