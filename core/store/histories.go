package store

import (
	"cmp"
	"slices"

	"errand/core/ops"
	"errand/core/task"
)

// A page of histories is read in a few milliseconds.
const pageTasks, pageRuns = 128, 2000

// KeysInPages gives the keys of a list's tasks, in its order, in pages for Histories.
func (r *Reader) KeysInPages(q ops.TaskQuery) (pages [][]int64, err error) {
	f, err := r.taskFilter(q)
	if err != nil {
		return nil, err
	}
	from, args := f.from("tasks", page{q.Offset, q.Limit})
	rows, err := r.db.QueryContext(ctx, `SELECT key, length(recent) = 20`+from, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var key int64
	var many bool // it may have any number of runs, where the others have fewer than 20
	for runs := pageRuns; rows.Next(); {
		if err := rows.Scan(&key, &many); err != nil {
			return nil, err
		}
		if runs >= pageRuns || len(pages[len(pages)-1]) == pageTasks {
			pages, runs = append(pages, nil), 0
		}
		if pages[len(pages)-1] = append(pages[len(pages)-1], key); many {
			runs += q.Runs
		}
	}
	return pages, rows.Err()
}

// Histories gives those of the tasks that exist, in the same order, each with up to so many runs.
func (r *Reader) Histories(keys []int64, most int, withOutput bool) ([]ops.History, error) {
	list := array(keys)
	tasks, err := r.withStandIns(selectAll(r, ` FROM whole_tasks WHERE key IN (SELECT value FROM json_each(?))`, []any{list}, int64(len(keys)), taskOf))
	if err != nil {
		return nil, err
	}
	runs, err := r.briefRuns(list, most, withOutput)
	byKey := make(map[int64]*task.Task, len(tasks))
	for i := range tasks {
		byKey[tasks[i].Key] = &tasks[i].Task
	}
	histories := make([]ops.History, 0, len(tasks))
	for _, key := range keys {
		if t := byKey[key]; t != nil {
			slices.Reverse(runs[key]) // which sorts them, though SQLite does not promise so
			slices.SortFunc(runs[key], func(a, b ops.BriefRun) int { return cmp.Compare(b.ID, a.ID) })
			histories = append(histories, ops.History{Task: *t, Runs: runs[key]})
		}
	}
	return histories, err
}

const briefRuns = `SELECT task, runs.id, state, reason, "trigger", queued_at, started_at, ended_at, exit_code, attempts, unblocks, session, message,
  iif(?3, coalesce((SELECT iif(words = '', output, words) FROM details WHERE run = runs.id), ''), '')
FROM json_each(?1) CROSS JOIN runs INDEXED BY runs_task
WHERE task = value AND runs.id > coalesce((SELECT id FROM runs WHERE task = value ORDER BY id DESC LIMIT 1 OFFSET ?2), 0)`

func (r *Reader) briefRuns(tasks string, most int, withOutput bool) (map[int64][]ops.BriefRun, error) {
	rows, err := r.db.QueryContext(ctx, briefRuns, tasks, most, withOutput)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	byTask := map[int64][]ops.BriefRun{}
	var key int64
	var run ops.BriefRun
	for rows.Next() {
		if err := rows.Scan(&key, &run.ID, (*string)(&run.State), (*string)(&run.Reason), (*string)(&run.Trigger), (*int64)(&run.QueuedAt), (*int64)(&run.StartedAt), (*int64)(&run.EndedAt), &run.ExitCode, &run.Attempts, &run.Unblocks, &run.SessionID, &run.Message, &run.Output); err != nil {
			return nil, err
		}
		byTask[key] = append(byTask[key], run)
	}
	return byTask, rows.Err()
}
