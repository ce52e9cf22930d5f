package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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

// briefRuns is not sqlc's, whose rows would cost as much again.
const briefRuns = `SELECT brief, iif(?3, coalesce(
  (SELECT text FROM short_outputs short WHERE short.task = runs.task AND run = runs.id),
  (SELECT iif(words = '', output, words) FROM details WHERE run = runs.id), ''), '')
FROM json_each(?1) CROSS JOIN runs INDEXED BY runs_task
WHERE task = value AND runs.id > coalesce((SELECT id FROM runs INDEXED BY runs_task WHERE task = value ORDER BY id DESC LIMIT 1 OFFSET ?2), 0)`

func (r *Reader) briefRuns(tasks string, most int, withOutput bool) (map[int64][]ops.BriefRun, error) {
	rows, err := r.db.QueryContext(ctx, briefRuns, tasks, most, withOutput)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	byTask := make(map[int64][]ops.BriefRun, pageTasks)
	var brief, output string
	var last int64
	var runs []ops.BriefRun // of the last task, gathered here so that each task's are allocated once
	for rows.Next() {
		if err := rows.Scan(&brief, &output); err != nil {
			return nil, err
		}
		key, run := briefRun(brief)
		if key != last {
			byTask[last], last, runs = append(byTask[last], runs...), key, runs[:0]
		}
		run.Output = output
		runs = append(runs, run)
	}
	byTask[last] = append(byTask[last], runs...)
	return byTask, rows.Err()
}

// briefRun reads the column brief, which the schema itself works out.
func briefRun(text string) (key int64, run ops.BriefRun) {
	word := func() (word string) { word, text, _ = strings.Cut(text, " "); return word }
	number := func() int64 { n, _ := strconv.ParseInt(word(), 10, 64); return n }
	counted := func() (part string) {
		length := min(int(number()), len(text))
		part, text = text[:length], text[length:]
		return part
	}
	key, run.ID = number(), number()
	run.QueuedAt, run.StartedAt, run.EndedAt = task.Time(number()), task.Time(number()), task.Time(number())
	run.Attempts, run.Unblocks = int(number()), int(number())
	if code := word(); code != "" {
		run.ExitCode = new(int)
		*run.ExitCode, _ = strconv.Atoi(code)
	}
	run.State, run.Reason, run.Trigger, run.SessionID = task.State(word()), task.Reason(word()), task.Trigger(counted()), counted()
	run.Message = text
	return key, run
}
