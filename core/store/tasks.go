package store

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"errand/core/task"
)

// Task is a task with what the scheduler remembers of it.
type Task struct {
	task.Task
	Record
	LastRunID int64
	// Unreadable is a sentence for the user if the stored definition cannot be read. Spec then
	// has only the name and the schedule: no prompt, and no command.
	Unreadable string
}

// Record is how a task has fared.
type Record struct {
	Success    int64 // the run that succeeded, unless one has failed since
	Attention  int64 // the failed run that the user has yet to see, unless one has succeeded since
	Failures   int   // in a row
	Outcome    string
	NotifiedAt task.Time
	Usual      time.Duration // how long a success tends to take
}

// Active is true when the clock and the queue may start the task.
func (t *Task) Active() bool { return !t.Paused && !t.Archived && !t.NeedsApproval }

const selectTasks = `SELECT key, id, created_at, updated_at, paused, archived_at, archived_at > 0, needs_approval,
	next_run_at, skip_at, last_triggered_at, success, attention, failures, outcome, notified_at, usual, last_run, recent, spec, name
	FROM tasks LEFT JOIN definitions ON definitions.task = key `

func (r *Reader) tasks(where string, args ...any) ([]Task, error) {
	list, err := all(r, selectTasks+where, args, func(t *Task) []any {
		return []any{
			&t.Key, &t.ID, &t.CreatedAt, &t.UpdatedAt, &t.Paused, &t.ArchivedAt, &t.Archived, &t.NeedsApproval,
			&t.NextRunAt, &t.SkipAt, &t.LastTriggeredAt, &t.Success, &t.Attention, &t.Failures, &t.Outcome, &t.NotifiedAt, &t.Usual,
			&t.LastRunID, &t.Recent, lenientColumn{&t.Spec, func(err error) { t.Unreadable = err.Error() }}, &t.Name,
		}
	})
	for i := 0; i < len(list) && err == nil; i++ {
		if isHollow(&list[i].Spec) {
			err = r.standIn(&list[i])
		}
	}
	return list, err
}

func isHollow(spec *task.Spec) bool { return spec.Prompt == "" && len(spec.Command) == 0 }

// standIn keeps an unreadable task's name and schedule, so that it can be shown, edited and deleted.
func (r *Reader) standIn(t *Task) error {
	t.Unreadable = Unreadable(t.Name, errors.New(cmp.Or(t.Unreadable, "it has neither prompt nor command")))
	t.Spec, t.Warnings = task.Spec{Name: t.Name}, []string{t.Unreadable}
	return r.one(`SELECT timezone, cron, every, (SELECT nullif(json_group_array(earlier), '[]') FROM follows WHERE task = key) FROM tasks WHERE key = ?`,
		[]any{t.Key}, &t.Timezone, &t.Cron, &t.Every, jsonColumn{&t.After})
}

// Unreadable tells the user of a definition that cannot be used.
func Unreadable(name string, cause error) string {
	return fmt.Sprintf("Its stored definition cannot be read (%.120s); define it again with `errand edit %s`, or delete it.", cause, task.JoinWords([]string{name}))
}

func first[T any](list []T, err error) (*T, error) {
	if err != nil || len(list) == 0 {
		return nil, err
	}
	return &list[0], nil
}

// FindTask looks a task up by name or id, and gives nil if there is none.
func (r *Reader) FindTask(name string) (*Task, error) {
	return first(r.tasks(`WHERE key = `+keyOfNameOrID, name))
}

var keyOfNameOrID = `coalesce(` + keyOf("?1") + `, (SELECT key FROM tasks WHERE id = ?1))`

// Task is FindTask where the task must exist.
func (r *Reader) Task(name string) (*Task, error) {
	t, err := r.FindTask(name)
	if t == nil && err == nil {
		err = task.Errorf(task.NotFound, "there is no task named %.80q", name)
	}
	return t, err
}

// DueTasks gives some of the active tasks whose time has come, earliest first.
func (r *Reader) DueTasks(now task.Time, offset, limit int) ([]Task, error) {
	return r.tasks(`WHERE due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ?+0 OFFSET ?`, now, limit, offset)
}

// NextDue is the first due time after the given one, or 0.
func (r *Reader) NextDue(after task.Time) (next task.Time, err error) {
	err = r.one(`SELECT due_at FROM tasks WHERE due_at > 0 AND due_at > ?+0 ORDER BY due_at LIMIT 1`, []any{after}, &next)
	return next, err
}

// TasksPlannedAfter gives recurring tasks that were last touched later than a time.
func (r *Reader) TasksPlannedAfter(at task.Time) ([]Task, error) {
	return r.tasks(`WHERE max(last_triggered_at, updated_at, last_at) > ? AND (cron != '' OR every > 0)`, at)
}

// EachTask visits every task, a page at a time, so visit may write.
func (r *Reader) EachTask(visit func(*Task) error) error {
	for after := int64(0); ; {
		page, err := r.tasks(`WHERE key > ? ORDER BY key LIMIT 256`, after)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			if err := visit(&page[i]); err != nil {
				return err
			}
			after = page[i].Key
		}
	}
}

// FreeName gives the name itself if no task has it, else the name with a number.
func (tx *Tx) FreeName(name string) (string, error) {
	candidate := name
	// Any free number will do. Doubling keeps the search short when thousands share a name.
	taken, free := 1, 0
	for n := 1; ; {
		if n > 1 {
			candidate = task.Numbered(name, n)
		}
		var exists bool
		if err := tx.one(`SELECT 1 FROM tasks WHERE folded = ?`, []any{task.FoldName(candidate)}, &exists); err != nil {
			return "", err
		}
		switch {
		case !exists && n == 1:
			return name, nil
		case exists:
			taken = n
		default:
			free = n
		}
		if free == taken+1 {
			return task.Numbered(name, free), nil
		}
		if n = (taken + free) / 2; free == 0 {
			n = taken * 2
		}
	}
}

// SaveDefinition stores a new task, giving it its Key, or a changed definition.
func (tx *Tx) SaveDefinition(t *Task) {
	if t.Unreadable != "" && isHollow(&t.Spec) {
		return // the text that cannot be read is all there is of it
	}
	t.Unreadable, t.Warnings = "", nil
	listed := []any{t.Name, task.FoldName(t.Name), t.Heading(), t.IsAgent(), t.Timezone, t.Cron, t.Every, t.At != "", len(t.After) > 0}
	if t.Key == 0 {
		_, t.Key = tx.exec(`INSERT INTO tasks (name, folded, title, is_agent, timezone, cron, every, one_shot, follows, id, created_at) VALUES (`+marks(11)+`)`,
			append(listed, t.ID, t.CreatedAt)...)
	} else {
		tx.exec(`UPDATE tasks SET (name, folded, title, is_agent, timezone, cron, every, one_shot, follows) = (`+marks(9)+`) WHERE key = ?`, append(listed, t.Key)...)
	}
	tx.adoptFollowers(t.Name)
	search := strings.ToLower(strings.Join([]string{t.Name, t.Title, t.Description, t.Prompt, strings.Join(t.Command, " ")}, "\n"))
	tx.exec(`INSERT OR REPLACE INTO definitions VALUES (?, ?, ?)`, t.Key, search, tx.json(&t.Spec))
}

// SaveTask stores a task's flags, times and record.
func (tx *Tx) SaveTask(t *Task) {
	var due task.Time
	if t.Active() {
		if due = t.SkipAt; due == 0 {
			due = t.NextRunAt
		}
	}
	tx.exec(`UPDATE tasks SET (updated_at, paused, archived_at, needs_approval, next_run_at, skip_at, last_triggered_at, due_at,
		success, attention, failures, outcome, notified_at, usual) = (`+marks(14)+`) WHERE key = ?`,
		t.UpdatedAt, t.Paused, t.ArchivedAt, t.NeedsApproval, t.NextRunAt, t.SkipAt, t.LastTriggeredAt, due,
		t.Success, t.Attention, t.Failures, t.Outcome, t.NotifiedAt, t.Usual, t.Key)
}

// DeleteTask removes a task and its runs, whose files go to the trash.
func (tx *Tx) DeleteTask(key int64) { tx.exec(`DELETE FROM tasks WHERE key = ?`, key) }

func marks(n int) string { return strings.Repeat("?, ", n-1) + "?" }

// TaskByID gives nil if no task has the id.
func (r *Reader) TaskByID(id string) (*Task, error) { return first(r.tasks(`WHERE id = ?`, id)) }
