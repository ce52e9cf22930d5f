package store

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"errand/core/ops"
	"errand/core/task"
)

// A page of histories is read in a few milliseconds.
const pageTasks, pageRuns = 256, 4000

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
	tasks, err := r.withStandIns(selectAll(r, ` FROM whole_tasks WHERE key`+inArray, []any{list}, int64(len(keys)), taskOf))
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
			histories = append(histories, ops.History{Task: *t, Runs: runs[key]})
		}
	}
	return histories, err
}

// briefRuns gives each task's runs as one text, and their short outputs as another. sqlc cannot read it.
const briefRuns = ` FROM (SELECT value,
  coalesce((SELECT group_concat(brief, '') FROM (SELECT brief FROM runs INDEXED BY runs_task WHERE task = value ORDER BY id DESC LIMIT ?2)), ''),
  coalesce((SELECT group_concat(text, '') FROM (SELECT text FROM short_outputs WHERE task = value AND ?3 ORDER BY run DESC LIMIT ?2)), '')
FROM json_each(?1))`

type briefs struct {
	Task          int64
	Runs, Outputs string
}

func (r *Reader) briefRuns(tasks string, most int, withOutput bool) (map[int64][]ops.BriefRun, error) {
	rows, err := selectAll(r, briefRuns, []any{tasks, most, withOutput}, pageTasks, func(row *briefs) briefs { return *row })
	byTask := make(map[int64][]ops.BriefRun, len(rows))
	lacking := map[int64]*ops.BriefRun{} // their output is long, or there is none
	var gathered []ops.BriefRun          // so that each task's runs are allocated once
	short := map[int64]string{}
	for _, row := range rows {
		gathered = gathered[:0]
		for text := briefText(row.Runs); text != ""; {
			gathered = append(gathered, text.run())
		}
		runs := append([]ops.BriefRun(nil), gathered...)
		slices.SortFunc(runs, func(a, b ops.BriefRun) int { return cmp.Compare(b.ID, a.ID) }) // SQLite joins them in order, but does not promise to
		clear(short)
		for text := briefText(row.Outputs); text != ""; {
			id := text.number()
			short[id] = text.counted()
		}
		for i := 0; withOutput && i < len(runs); i++ {
			var found bool
			if runs[i].Output, found = short[runs[i].ID]; !found {
				lacking[runs[i].ID] = &runs[i]
			}
		}
		byTask[row.Task] = runs
	}
	if err != nil || len(lacking) == 0 {
		return byTask, err
	}
	outputs, err := r.q.Outputs(ctx, array(slices.Collect(maps.Keys(lacking))))
	for _, output := range outputs {
		lacking[output.Run].Output = output.Text
	}
	return byTask, err
}

// briefText is a row of words and of texts after their lengths, which the schema itself works out.
type briefText string

func (t *briefText) word() string {
	word, rest, _ := strings.Cut(string(*t), " ")
	*t = briefText(rest)
	return word
}

func (t *briefText) number() int64 {
	n, _ := strconv.ParseInt(t.word(), 10, 64)
	return n
}

func (t *briefText) counted() string {
	length := int(t.number())
	text := (*t)[:min(max(length, 0), len(*t))]
	*t = (*t)[len(text):]
	return string(text)
}

// run reads the column brief.
func (t *briefText) run() (run ops.BriefRun) {
	run.ID = t.number()
	run.QueuedAt, run.StartedAt, run.EndedAt = task.Time(t.number()), task.Time(t.number()), task.Time(t.number())
	run.Attempts, run.Unblocks = int(t.number()), int(t.number())
	if code := t.word(); code != "" {
		run.ExitCode = new(int)
		*run.ExitCode, _ = strconv.Atoi(code)
	}
	run.State, run.Reason = task.State(t.word()), task.Reason(t.word())
	run.Trigger, run.SessionID, run.Message = task.Trigger(t.counted()), t.counted(), t.counted()
	return run
}
