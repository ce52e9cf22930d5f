package store

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"errand/core/ops"
	"errand/core/task"
)

// A filter is a WHERE clause, put together from fixed pieces. Users' text is only ever an argument.
type filter struct {
	where string
	args  []any
	err   error
}

// among keeps the rows whose column is one of those that a search finds. The search is
// made once, for both the page and the total.
func (f *filter) among(r *Reader, column, search string, args ...any) {
	var found string
	f.err = r.one(`SELECT json_group_array(key) FROM (`+search+`)`, args, &found)
	f.and(column+` IN (SELECT value FROM json_each(?))`, found)
}

func (f *filter) and(condition string, args ...any) {
	f.where += " AND " + condition
	f.args = append(f.args, args...)
}

func (f *filter) paged(offset, limit int) []any {
	return append(slices.Clip(f.args), cmp.Or(limit, -1), offset)
}

// total counts the matches, unless the page itself shows where they end.
func (r *Reader) total(table string, f filter, offset, limit, got int) (total int, err error) {
	if f.err != nil || (limit == 0 || got < limit) && (got > 0 || offset == 0) {
		return offset + got, f.err
	}
	query := `SELECT count(*) FROM ` + table // which reads no rows
	if f.where == ` AND `+notArchived {
		query = `SELECT ` + countTasks
	} else if f.where != "" {
		query += ` WHERE 1` + f.where
	}
	err = r.one(query, f.args, &total)
	return total, err
}

const (
	notArchived = `archived_at = 0`
	countTasks  = `(SELECT count(*) FROM tasks) - (SELECT count(*) FROM tasks WHERE archived_at > 0)`
)

func (r *Reader) taskFilter(q ops.TaskQuery) (f filter, order string) {
	switch q.Archived {
	case "only":
		f.and(`archived_at > 0`)
	case "", "no":
		f.and(notArchived)
	}
	if q.Name != "" {
		f.and(`(key = `+keyOf("?")+` OR id = ?)`, q.Name, q.Name, q.Name)
	}
	if q.Filter != "" {
		f.and(map[string]string{
			"agent": `is_agent`, "command": `NOT is_agent`, "paused": `paused`, "approval": `needs_approval`, "failed": `last_state = 'failed'`,
			"scheduled": `(cron != '' OR every OR one_shot)`, "unscheduled": `NOT (cron != '' OR every OR one_shot)`,
		}[q.Filter])
	}
	if text := strings.ToLower(strings.TrimSpace(q.Text)); text != "" {
		f.among(r, `key`, `SELECT task AS key FROM definitions WHERE instr(search, ?1)`+orInName(text), text)
	}
	orders := map[string]string{"newest": `key DESC`, "updated": `max(updated_at, last_at) DESC, key DESC`, "name": `name`}
	return f, ` ORDER BY ` + cmp.Or(orders[q.Order], `key`)
}

// ListTasks gives a page of whole tasks, each with its last run, and the number of matches.
func (r *Reader) ListTasks(q ops.TaskQuery) ([]task.Task, int, error) {
	f, order := r.taskFilter(q)
	stored, err := r.tasks(`WHERE key IN (SELECT key FROM tasks WHERE 1`+f.where+order+` LIMIT ?+0 OFFSET ?)`+order, f.paged(q.Offset, q.Limit)...)
	if err != nil {
		return nil, 0, err
	}
	tasks, err := r.WithLastRuns(stored...)
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("tasks", f, q.Offset, q.Limit, len(tasks))
	return tasks, total, err
}

// WithLastRuns gives tasks as callers see them.
func (r *Reader) WithLastRuns(stored ...Task) ([]task.Task, error) {
	ids := make([]int64, len(stored))
	for i := range stored {
		ids[i] = stored[i].LastRunID
	}
	runs, err := r.RunsByID(ids)
	tasks := make([]task.Task, len(stored))
	for i := range stored {
		tasks[i] = stored[i].Task
		tasks[i].Title = tasks[i].Heading()
		tasks[i].LastRun = runs[ids[i]]
	}
	return tasks, err
}

// RunsByID gives those of the runs that exist.
func (r *Reader) RunsByID(ids []int64) (map[int64]*task.Run, error) {
	list, _ := json.Marshal(ids)
	runs, err := r.runs(`WHERE r.id IN (SELECT value FROM json_each(?))`, string(list))
	byID := make(map[int64]*task.Run, len(runs))
	for i := range runs {
		byID[runs[i].ID] = &runs[i]
	}
	return byID, err
}

// Row is a task in brief.
type Row struct {
	Key int64
	ops.TaskRow
}

// ListRows gives a page of brief tasks, and the number of matches.
func (r *Reader) ListRows(q ops.TaskQuery) ([]Row, int, error) {
	f, order := r.taskFilter(q)
	rows, err := all(r, `SELECT key, name, title, is_agent, cron, iif(cron = '', '', timezone), every, one_shot, follows, paused, archived_at > 0, needs_approval,
		skip_at > 0, next_run_at, last_state, last_reason, last_at, recent FROM tasks WHERE 1`+f.where+order+` LIMIT ?+0 OFFSET ?`,
		f.paged(q.Offset, q.Limit), func(t *Row) []any {
			return []any{
				&t.Key, &t.Name, &t.Title, &t.IsAgent, &t.Cron, &t.Timezone, &t.Every, &t.OneShot, &t.Follows, &t.Paused, &t.Archived, &t.NeedsApproval,
				&t.SkipsNext, &t.NextRunAt, &t.State, &t.Reason, &t.LastAt, &t.Recent,
			}
		})
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("tasks", f, q.Offset, q.Limit, len(rows))
	return rows, total, err
}

// ListRuns gives a page of runs, newest first, and the number of matches. key is the
// task's, or 0 for all.
func (r *Reader) ListRuns(key int64, q ops.RunQuery) ([]task.Run, int, error) {
	var f filter
	order := ` ORDER BY queued_at DESC, r.id DESC` // imported runs are older than their ids say
	if key != 0 {
		f.and(`task = ?`, key)
		order = ` ORDER BY r.id DESC`
	}
	if q.State != "" && key != 0 {
		f.and(`+state = ?`, q.State) // the plus keeps SQLite on the task's index
	} else if q.State != "" {
		f.and(`state = ?`, q.State)
	}
	if q.Unread {
		f.and(`id IN (SELECT id FROM runs WHERE unread)`)
	}
	if text := strings.TrimSpace(q.Text); text != "" {
		f.among(r, `task`, `SELECT key FROM tasks WHERE name LIKE ?2 ESCAPE '\' OR title LIKE ?2 ESCAPE '\'`+orInName(text), text, contains(text))
	}
	runs, err := r.runs(`WHERE r.id IN (SELECT id FROM runs r WHERE 1`+f.where+order+` LIMIT ?+0 OFFSET ?)`+order, f.paged(q.Offset, q.Limit)...)
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("runs", f, q.Offset, q.Limit, len(runs))
	return runs, total, err
}

// orInName widens a search for text outside ASCII, which is ?1, to any spelling in a name or title.
func orInName(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return ""
	}
	return ` UNION SELECT key FROM tasks WHERE instr(folded, fold(?1)) OR instr(fold(title), fold(?1))`
}

func contains(text string) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(text) + "%"
}

// NewestRuns gives up to limit runs of each task, newest first, by the task's name.
func (r *Reader) NewestRuns(tasks []task.Task, limit int, withOutput bool) (map[string][]ops.RunWithOutput, error) {
	keys := make([]int64, len(tasks))
	for i := range tasks {
		keys[i] = tasks[i].Key
	}
	list, _ := json.Marshal(keys)
	byName := make(map[string][]ops.RunWithOutput, len(tasks))
	var run ops.RunWithOutput
	// The ids are gathered first, so that the rows are read in the order that they lie on disk.
	err := r.each(selectRuns+`, iif(?3, coalesce((SELECT iif(words = '', output, words) FROM details WHERE run = r.id), ''), '')`+fromRuns+
		`WHERE r.id IN (SELECT newest.id FROM json_each(?1) CROSS JOIN runs newest
			ON newest.task = value AND newest.id > coalesce((SELECT id FROM runs WHERE task = value ORDER BY id DESC LIMIT 1 OFFSET ?2), 0)) ORDER BY r.id DESC`,
		[]any{string(list), limit, withOutput}, append(runPlaces(&run.Run), &run.Output), func() error {
			byName[run.Task] = append(byName[run.Task], run)
			run = ops.RunWithOutput{}
			return nil
		})
	return byName, err
}
