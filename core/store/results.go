package store

import (
	"errand/core/store/queries"
	"errand/core/task"
)

// Stage is what has become of a result.
type Stage string

// The stages. Runs are not pruned while their result is New, Waiting or Discarded.
const (
	New       Stage = "new" // its run has ended, and it has yet to be looked at
	Waiting   Stage = "waiting"
	Landed    Stage = "landed"
	Reverted  Stage = "reverted"
	Discarded Stage = "discarded"
	Merged    Stage = "merged"  // by hand
	Dropped   Stage = "dropped" // by hand, or too long ago to be brought back
)

// Result is the work that a run, and the runs that it answers, have left on a branch.
type Result struct {
	Run, TaskKey int64
	Stage        Stage
	At           task.Time // when it reached that
	Unfinished   bool      // git has yet to be brought in line with it
	Record       []byte    // all else, which only package landing reads
}

func resultOf(row *queries.Result) Result {
	return Result{row.Run, row.Task, Stage(row.Stage), task.Time(row.At), row.Unfinished != 0, []byte(row.Record)}
}

func results(rows []queries.Result, err error) ([]Result, error) { return convert(rows, resultOf), err }

// AddResult notes an ended run as New if it had a copy, and says whether it did.
func (tx *Tx) AddResult(run int64) bool {
	rows, err := tx.write.AddResult(ctx, run)
	tx.note(err)
	return rows > 0
}

// SaveResult adds or changes one.
func (tx *Tx) SaveResult(r Result) {
	row := queries.SaveResultParams{Run: r.Run, Task: r.TaskKey, Stage: string(r.Stage), At: int64(r.At), Record: string(r.Record)}
	if r.Unfinished {
		row.Unfinished = 1
	}
	tx.note(tx.write.SaveResult(ctx, row))
}

// ReplaceResult has a reply's result stand for the one that it answers.
func (tx *Tx) ReplaceResult(earlier, reply int64) {
	tx.note(tx.write.ReplaceResult(ctx, queries.ReplaceResultParams{Earlier: earlier, Reply: reply}))
}

// DeleteResult forgets one.
func (tx *Tx) DeleteResult(run int64) { tx.note(tx.write.DeleteResult(ctx, run)) }

// OpenResults gives those that are new, waiting or unfinished, oldest first.
func (r *Reader) OpenResults() ([]Result, error) { return results(r.q.OpenResults(ctx)) }

// ResultOf gives the result that a run is part of, or nil.
func (r *Reader) ResultOf(run int64) (*Result, error) { return first(results(r.q.ResultOf(ctx, run))) }

// LastClosedResult gives the one of a task's results that last stopped waiting, or nil.
func (r *Reader) LastClosedResult(taskKey int64) (*Result, error) {
	return first(results(r.q.LastClosedResult(ctx, taskKey)))
}

// ExpiredResults gives those that were discarded before a time.
func (r *Reader) ExpiredResults(before task.Time) ([]Result, error) {
	return results(r.q.ExpiredResults(ctx, int64(before)))
}

// CountResults counts those that wait.
func (r *Reader) CountResults() (int, error) {
	n, err := r.q.CountResults(ctx)
	return int(n), err
}
