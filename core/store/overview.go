package store

import (
	"errand/core/ops"
	"errand/core/task"
)

// Counts fills in the status's stored counts.
func (r *Reader) Counts(s *ops.Status) error {
	return r.one(`SELECT `+countTasks+`,
		(SELECT count(*) FROM runs WHERE unread),
		(SELECT count(*) FROM tasks WHERE attention > 0) + (SELECT count(*) FROM tasks WHERE needs_approval AND archived_at = 0)`,
		nil, &s.Tasks, &s.Unread, &s.NeedsYou)
}

// Failures gives the runs that need the user, newest first.
func (r *Reader) Failures(limit int) ([]task.Run, error) {
	return r.runs(`WHERE r.id IN (SELECT attention FROM tasks WHERE attention > 0 ORDER BY attention DESC LIMIT ?+0) ORDER BY r.id DESC`, limit)
}

// UnreadResults gives the unread runs that are not among the failures, newest first.
func (r *Reader) UnreadResults(limit int) ([]task.Run, error) {
	return r.runs(`WHERE unread AND attention != r.id ORDER BY ended_at DESC LIMIT ?+0`, limit)
}

// RecentResults gives the runs that ended last, leaving out skipped ones.
func (r *Reader) RecentResults(limit int) ([]task.Run, error) {
	return r.runs(`WHERE ended_at > 0 AND +state != 'skipped' ORDER BY ended_at DESC LIMIT ?+0`, limit)
}

// Upcoming gives the next due times, soonest first.
func (r *Reader) Upcoming(limit int) ([]ops.Upcoming, error) {
	return all(r, `SELECT name, title, next_run_at FROM (SELECT * FROM tasks WHERE due_at > 0 ORDER BY due_at LIMIT ?+0) ORDER BY next_run_at`, []any{limit},
		func(u *ops.Upcoming) []any { return []any{&u.Name, &u.Title, &u.At} })
}

// Due stands for Count tasks with one schedule and next time.
type Due struct {
	Timezone string
	Cron     string
	Every    task.Duration
	Next     task.Time
	Count    int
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
	return all(r, `SELECT CASE WHEN state = 'failed' OR denied OR reason IN ('unconfirmed', 'deadline') THEN 'needsYou'
			WHEN reason = 'nothing' OR reason = 'gate' THEN 'nothing' WHEN state = 'done' THEN 'done' ELSE 'other' END AS kind,
		max(id), count(*), total(cost), coalesce(sum(tokens), 0) FROM runs INDEXED BY runs_ended WHERE ended_at > 0 AND ended_at > ? AND ended_at <= ?
		GROUP BY task, kind ORDER BY 2 DESC`, []any{since, until},
		func(e *Ending) []any { return []any{&e.Kind, &e.Run, &e.Count, &e.USD, &e.Tokens} })
}
