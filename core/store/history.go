package store

import (
	"strings"

	"errand/core/ops"
	"errand/core/store/queries"
	"errand/core/task"
)

// RunFilter chooses runs, alike for a list and for its figures. What is zero does not narrow.
type RunFilter struct {
	Task         int64
	Text, Agent  string
	State        task.State
	Unread       bool
	Since, Until task.Time // of a run's end; Until is left out
}

// narrow adds the conditions that runs and tallies share, but for the text.
func (by RunFilter) narrow(f *filter) {
	if by.Task != 0 {
		f.and(`task = ?`, by.Task)
	}
	if by.State != "" && (by.Task != 0 || by.Text != "") {
		f.and(`+state = ?`, by.State) // the plus keeps SQLite on the task's index
	} else if by.State != "" {
		f.and(`state = ?`, by.State)
	}
	if by.Agent != "" {
		f.and(`agent = ?`, by.Agent)
	}
}

// found is what a text finds, as JSON arrays: tasks by their names, and runs by their items. It is zero for no text.
type found struct{ tasks, runs string }

func (r *Reader) search(text string) (f found, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return f, nil
	}
	search := queries.SearchNamesParams{Pattern: contains(text), Text: text, AnySpelling: !isASCII(text)}
	if f.tasks, err = r.q.SearchNames(ctx, search); err == nil {
		f.runs, err = r.q.SearchItems(ctx, queries.SearchItemsParams(search))
	}
	return f, err
}

// narrow keeps the runs that were found.
func (by found) narrow(f *filter) {
	if by.runs == emptyArray {
		f.among(`task`, by.tasks)
	} else if by.runs != "" {
		f.and(`(task`+inArray+` OR id`+inArray+`)`, by.tasks, by.runs)
	}
}

func contains(text string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%"
}

// ListRuns gives a page of runs, newest first, and the number of matches. Live runs belong to
// a stretch of time that has no end.
func (r *Reader) ListRuns(by RunFilter, wanted ops.Page) ([]task.Run, int, error) {
	f := filter{order: `queued_at DESC, id DESC`} // imported runs are older than their ids say
	if by.Task != 0 {
		f.order = `id DESC`
	}
	matches, err := r.search(by.Text)
	if err != nil {
		return nil, 0, err
	}
	by.narrow(&f)
	matches.narrow(&f)
	if by.Unread {
		f.and(`id IN (SELECT id FROM runs WHERE unread)`)
	}
	if by.Until != 0 {
		f.and(`+ended_at BETWEEN ? AND ?`, max(by.Since, 1), by.Until-1)
	} else if by.Since != 0 {
		f.and(`+ended_at NOT BETWEEN 1 AND ?`, by.Since-1)
	}
	p := page{wanted.Offset, wanted.Limit}
	from, args := f.from("runs", p)
	list, err := selectAll(r, ` FROM named_runs WHERE id IN (SELECT id`+from+`) ORDER BY `+f.order, args, 0, phrases{}.run)
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("runs", f, p, len(list))
	return list, total, err
}

// tallied gives the FROM and WHERE that sum up the runs of a filter, also those that were pruned.
func (r *Reader) tallied(by RunFilter) (string, []any, error) {
	matches, err := r.search(by.Text)
	if err != nil {
		return "", nil, err
	}
	var f filter
	f.and(`at >= ? AND at < ?`, by.Since, by.Until)
	by.narrow(&f)
	if by.Unread {
		matches.narrow(&f)
		return ` FROM run_tallies WHERE unread` + f.where, f.args, nil
	}
	table, err := r.talliesFor(by, matches)
	if matches.runs != "" && matches.runs != emptyArray { // tallies know no items, so the runs that only those find are added
		table = `(SELECT * FROM ` + table + ` WHERE task` + inArray + ` UNION ALL
			SELECT at, task, agent, state, runs, doubtful, seconds, cost, tokens FROM run_tallies WHERE id` + inArray + ` AND task NOT` + inArray + `)`
		f.args = append([]any{matches.tasks, matches.runs, matches.tasks}, f.args...)
	} else {
		matches.narrow(&f)
	}
	return ` FROM ` + table + ` WHERE 1` + f.where, f.args, err
}

// talliesFor has the tallies read task by task where those are few, which SQLite cannot tell beforehand.
func (r *Reader) talliesFor(by RunFilter, matches found) (table string, err error) {
	few := by.Task != 0
	if !few && matches.tasks != "" {
		var all int64
		all, err = r.q.CountTasks(ctx)
		few = 4*int64(strings.Count(matches.tasks, ",")) <= all
	}
	if few {
		return `tallies INDEXED BY tallies_task`, err
	}
	return `tallies INDEXED BY sqlite_autoindex_tallies_1`, err // the table itself, in the order of time
}

// Totals gives each quarter hour in which a run of the filter ended. The filter must have an end.
func (r *Reader) Totals(by RunFilter) ([]Total, error) {
	if by == (RunFilter{Since: by.Since, Until: by.Until}) {
		rows, err := r.q.Totals(ctx, queries.TotalsParams{Since: int64(by.Since), Until: int64(by.Until)})
		return convert(rows, storedTotal), err
	}
	from, args, err := r.tallied(by)
	if err != nil {
		return nil, err
	}
	return selectAll(r, ` FROM (SELECT at, sum(runs * (state = 'done')), sum(runs * (state = 'failed')), sum(runs * (state = 'stopped')),
		sum(runs * (state = 'skipped')), total(seconds), total(cost), sum(tokens), sum(doubtful)`+from+` GROUP BY at)`, args, 0, storedTotal)
}

// FirstTotal is when the first run ended, or 0.
func (r *Reader) FirstTotal() (task.Time, error) {
	at, err := orZero(r.q.FirstTotal(ctx))
	return task.Time(at), err
}

// Spent is what one agent's runs of one task have cost. Name is empty if the task was deleted.
type Spent struct {
	Name, Title, Agent string
	Runs               int
	USD                float64
	Tokens             int64
}

// SpentBy gives what the filter's runs have cost. The filter must have an end.
func (r *Reader) SpentBy(by RunFilter) ([]Spent, error) {
	from, args, err := r.tallied(by)
	if err != nil {
		return nil, err
	}
	return selectAll(r, ` FROM (SELECT coalesce(name, ''), coalesce(title, ''), agent, runs, cost, tokens FROM (
		SELECT task, agent, sum(runs) AS runs, total(cost) AS cost, sum(tokens) AS tokens`+from+` AND (agent != '' OR cost OR tokens) GROUP BY task, agent
	) LEFT JOIN tasks ON tasks."key" = task)`, args, 0, func(row *Spent) Spent { return *row })
}
