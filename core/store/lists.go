package store

import (
	"cmp"
	"strings"

	"errand/core/ops"
	"errand/core/store/queries"
	"errand/core/task"
)

const notArchived = `archived_at = 0`

// The conditions and orders of a list of tasks. They hold for the table and for brief_tasks alike.
var (
	taskFilters = map[string]string{
		"agent": `is_agent`, "command": `NOT is_agent`, "paused": `paused`, "approval": `needs_approval`, "failed": `last_state = 'failed'`,
		"paused-itself": `key IN (SELECT key FROM tasks WHERE paused_itself)`, "scheduled": `scheduled`, "unscheduled": `NOT scheduled`,
	}
	taskOrders = map[string]string{"newest": `key DESC`, "updated": `max(updated_at, last_at) DESC, key DESC`, "name": `name`}
)

func (r *Reader) taskFilter(q ops.TaskQuery) (f filter, err error) {
	f.order = cmp.Or(taskOrders[q.Order], `key`)
	switch q.Archived {
	case "only":
		f.and(`archived_at > 0`)
	case "", "no":
		f.and(notArchived)
	}
	if q.Name != "" {
		named, err := orZero(r.q.TaskNamed(ctx, q.Name))
		if err != nil {
			return f, err
		}
		f.and(`(key = ? OR id = ?)`, named.Key, q.Name)
	}
	if q.Filter != "" {
		f.and(taskFilters[q.Filter])
	}
	if text := strings.ToLower(strings.TrimSpace(q.Text)); text != "" {
		var found string // once, for both the page and the total
		found, err = r.q.SearchDefinitions(ctx, queries.SearchDefinitionsParams{Text: text, AnySpelling: !isASCII(text)})
		f.among(`key`, found)
	}
	return f, err
}

// expected is the length of the list of all tasks, which would spend a third of its time growing.
func (r *Reader) expected(q ops.TaskQuery) (count int64) {
	if q.Limit == 0 && q.Name+q.Text+q.Filter == "" && q.Archived != "only" {
		count, _ = r.q.CountTasks(ctx) // the list itself will meet any trouble
	}
	return count
}

// ListTasks gives a page of whole tasks, each with its last run, and the number of matches.
func (r *Reader) ListTasks(q ops.TaskQuery) ([]task.Task, int, error) {
	f, err := r.taskFilter(q)
	if err != nil {
		return nil, 0, err
	}
	p := page{q.Offset, q.Limit}
	from, args := f.from("tasks", p)
	stored, err := r.withStandIns(selectAll(r, ` FROM whole_tasks WHERE key IN (SELECT key`+from+`) ORDER BY `+f.order, args, r.expected(q), taskOf))
	if err != nil {
		return nil, 0, err
	}
	tasks, err := r.WithLastRuns(stored...)
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("tasks", f, p, len(tasks))
	return tasks, total, err
}

// WithLastRuns gives tasks as callers see them.
func (r *Reader) WithLastRuns(stored ...Task) ([]task.Task, error) {
	ids := make([]int64, len(stored))
	for i := range stored {
		ids[i] = stored[i].LastRunID
	}
	lastRuns, err := r.RunsByID(ids)
	tasks := make([]task.Task, len(stored))
	for i := range stored {
		tasks[i] = stored[i].Task
		tasks[i].Title = tasks[i].Heading()
		tasks[i].LastRun = lastRuns[ids[i]]
	}
	return tasks, err
}

// RunsByID gives those of the runs that exist.
func (r *Reader) RunsByID(ids []int64) (map[int64]*task.Run, error) {
	found, err := runs(r.q.RunsByID(ctx, array(ids)))
	byID := make(map[int64]*task.Run, len(found))
	for i := range found {
		byID[found[i].ID] = &found[i]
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
	f, err := r.taskFilter(q)
	if err != nil {
		return nil, 0, err
	}
	p := page{q.Offset, q.Limit}
	from, args := f.from("brief_tasks", p)
	rows, err := selectAll(r, from, args, r.expected(q), rowOf)
	if err != nil {
		return nil, 0, err
	}
	total, err := r.total("tasks", f, p, len(rows))
	return rows, total, err
}

func rowOf(t *queries.BriefTask) Row {
	row := ops.TaskRow{
		ID: t.ID, Name: t.Name, Title: t.Title, IsAgent: t.IsAgent,
		Trigger: task.TriggerKind(t.TriggerKind), Cron: t.Cron, Every: task.Duration(t.Every), OneShot: t.OneShot, Follows: t.Follows,
		Paused: t.Paused, Archived: t.ArchivedAt > 0, NeedsApproval: t.NeedsApproval, SkipsNext: t.SkipAt > 0, NextRunAt: task.Time(t.NextRunAt),
		State: task.State(t.LastState), Reason: task.Reason(t.LastReason), LastAt: task.Time(t.LastAt), Recent: t.Recent,
	}
	if t.Cron != "" {
		row.Timezone = t.Timezone
	}
	return Row{t.Key, row}
}

// NewestRuns gives up to limit runs of each task, newest first, by the task's name.
func (r *Reader) NewestRuns(tasks []task.Task, limit int, withOutput bool) (map[string][]ops.RunWithOutput, error) {
	keys := convert(tasks, func(t *task.Task) int64 { return t.Key })
	rows, err := r.q.NewestRuns(ctx, queries.NewestRunsParams{Tasks: array(keys), Most: int64(limit), WithOutput: withOutput})
	byName, known := make(map[string][]ops.RunWithOutput, len(tasks)), phrases{}
	for i := range rows {
		run := known.run(&rows[i].NamedRun)
		byName[run.Task] = append(byName[run.Task], ops.RunWithOutput{Run: run, Output: rows[i].Output})
	}
	return byName, err
}
