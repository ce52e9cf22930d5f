package store

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"errand/core/message"
	"errand/core/store/queries"
	"errand/core/task"
)

// Task is a task with what the scheduler remembers of it.
type Task struct {
	task.Task
	task.Record
	LastRunID int64
	// Fault is a sentence for the user if the stored definition cannot be read. Spec then
	// has only the name and the schedule: no prompt, and no command.
	Fault message.Phrase
}

func taskOf(row *queries.WholeTask) Task {
	t := Task{
		Task: task.Task{
			Key: row.Key, ID: row.ID, CreatedAt: task.Time(row.CreatedAt), UpdatedAt: task.Time(row.UpdatedAt), Paused: row.Paused,
			ArchivedAt: task.Time(row.ArchivedAt), Archived: row.ArchivedAt > 0, NeedsApproval: row.NeedsApproval,
			NextRunAt: task.Time(row.NextRunAt), SkipAt: task.Time(row.SkipAt), LastTriggeredAt: task.Time(row.LastTriggeredAt), Recent: row.Recent,
		},
		Record: task.Record{
			Success: row.Success, Attention: row.Attention, Failures: int(row.Failures), Outcome: row.Outcome, NotifiedAt: task.Time(row.NotifiedAt), Usual: time.Duration(row.Usual),
		},
		LastRunID: row.LastRun,
	}
	var err error
	if t.Spec, err = decode[task.Spec](row.Spec); isHollow(&t.Spec) {
		t.Fault = Fault(row.Name, cmp.Or(err, errHollow))
		t.Spec = task.Spec{}
		t.SetWarnings(t.Fault)
	}
	t.Name = row.Name
	return t
}

func (r *Reader) tasks(rows []queries.WholeTask, err error) ([]Task, error) {
	return r.withStandIns(convert(rows, taskOf), err)
}

var errHollow = message.Error("store.hollow")

func isHollow(spec *task.Spec) bool { return spec.Prompt == "" && len(spec.Command) == 0 }

// withStandIns gives each unreadable task its schedule back, so that it can be shown, edited and deleted.
func (r *Reader) withStandIns(list []Task, err error) ([]Task, error) {
	for i := 0; i < len(list) && err == nil; i++ {
		if t := &list[i]; !t.Fault.IsZero() {
			listed, noSchedule := orZero(r.q.ListedSchedule(ctx, t.Key))
			links, noLinks := r.EarlierTasks(t.Key)
			t.Timezone, t.Cron, t.Every, err = strings.TrimSuffix(listed.Timezone, systemZone), listed.Cron, task.Duration(listed.Every), cmp.Or(noSchedule, noLinks)
			for _, earlier := range links {
				t.After = append(t.After, earlier.Name)
			}
		}
	}
	return list, err
}

// Fault tells the user of a definition that cannot be used.
func Fault(name string, cause error) message.Phrase {
	const longestCause = 120
	why := message.Of(cause)
	if text := cause.Error(); utf8.RuneCountInString(text) > longestCause { // it may quote the whole definition
		why = message.Plain(fmt.Sprintf("%.*s", longestCause, text))
	}
	return message.New("store.unreadable", why, task.JoinWords([]string{name}))
}

// FindTask looks a task up by name or id, and gives nil if there is none.
func (r *Reader) FindTask(name string) (*Task, error) {
	return first(r.tasks(r.q.FindTask(ctx, name)))
}

// Task is FindTask where the task must exist.
func (r *Reader) Task(name string) (*Task, error) {
	t, err := r.FindTask(name)
	if t == nil && err == nil {
		err = task.Refuse(task.NotFound, "store.no-task", fmt.Sprintf("%.80q", name))
	}
	return t, err
}

// DueTasks gives some of the active tasks whose time has come, earliest first.
func (r *Reader) DueTasks(now task.Time, offset, limit int) ([]Task, error) {
	return r.tasks(r.q.DueTasks(ctx, queries.DueTasksParams{Now: int64(now), Skip: int64(offset), Most: int64(limit)}))
}

// NextDue is the first due time after the given one, or 0.
func (r *Reader) NextDue(after task.Time) (next task.Time, err error) {
	at, err := orZero(r.q.NextDue(ctx, int64(after)))
	return task.Time(at), err
}

// NextAgentDue is the next time at which an agent task runs, or one that an agent task follows. It is 0 if there is none.
func (r *Reader) NextAgentDue(after task.Time) (task.Time, error) {
	own, err := orZero(r.q.NextAgentDue(ctx, int64(after)))
	if err != nil {
		return 0, err
	}
	leader, err := r.q.NextLeaderDue(ctx, int64(after))
	return task.Time(min(cmp.Or(own, leader), cmp.Or(leader, own))), err
}

// FirstUnapproved names a task that awaits approval and has no time later than the given one, if there is any.
func (r *Reader) FirstUnapproved(until task.Time) (string, error) {
	return orZero(r.q.FirstUnapproved(ctx, int64(until)))
}

// AgentTasksDue gives the first of the agent tasks that are due up to a time, or follow one that is.
func (r *Reader) AgentTasksDue(until task.Time, limit int) ([]Task, error) {
	return r.tasks(r.q.AgentTasksDue(ctx, queries.AgentTasksDueParams{Until: int64(until), Most: int64(limit)}))
}

// TasksPlannedAfter gives recurring tasks that were last touched later than a time.
func (r *Reader) TasksPlannedAfter(at task.Time) ([]Task, error) {
	return r.tasks(r.q.TasksPlannedAfter(ctx, int64(at)))
}

// TasksAfter gives the next few tasks, in the order of their keys.
func (r *Reader) TasksAfter(key int64, most int) ([]Task, error) {
	return r.tasks(r.q.TasksAfterKey(ctx, queries.TasksAfterKeyParams{After: key, Most: int64(most)}))
}

// FewTasksAfter is TasksAfter for one step: it ends early where the definitions are large, and says if any may be left.
func (r *Reader) FewTasksAfter(key int64, most int) (page []Task, more bool, err error) {
	const stepBytes = 1 << 20
	sizes, err := r.q.SizesAfter(ctx, queries.SizesAfterParams{After: key, Most: int64(most)})
	if err != nil {
		return nil, false, err
	}
	count := 0
	for bytes := int64(0); count < len(sizes) && bytes < stepBytes; count++ {
		bytes += sizes[count]
	}
	page, err = r.TasksAfter(key, count)
	return page, count < len(sizes) || count == most, err
}

// EachTask visits every task, a page at a time, so visit may write.
func (r *Reader) EachTask(visit func(*Task) error) error {
	for after := int64(0); ; {
		page, err := r.TasksAfter(after, 256)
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
	tx.Begin()
	candidate := name
	// Any free number will do. Doubling keeps the search short when thousands share a name.
	taken, free := 1, 0
	for n := 1; ; {
		if n > 1 {
			candidate = task.Numbered(name, n)
		}
		exists, err := orZero(tx.q.IsNameTaken(ctx, task.FoldName(candidate)))
		if err != nil {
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
	if !t.Fault.IsZero() && isHollow(&t.Spec) {
		return // the text that cannot be read is all there is of it
	}
	t.Fault = message.Phrase{}
	t.SetWarnings()
	listed := queries.AddTaskParams{
		ID: t.ID, CreatedAt: int64(t.CreatedAt), Name: t.Name, Folded: task.FoldName(t.Name), Title: t.Heading(), IsAgent: t.IsAgent(),
		TriggerKind: string(t.TriggerKind()), Scheduled: t.Scheduled(), Recurs: t.Recurs(),
		Timezone: listedZone(&t.Spec), Cron: t.Cron, Every: int64(t.Every), OneShot: t.TriggerKind() == task.OnAt, Follows: t.Follows(),
	}
	var err error
	if t.Key == 0 {
		t.Key, err = tx.write.AddTask(ctx, listed)
	} else {
		err = tx.write.SaveListing(ctx, queries.SaveListingParams{
			Key: t.Key, Name: listed.Name, Folded: listed.Folded, Title: listed.Title, IsAgent: listed.IsAgent,
			TriggerKind: listed.TriggerKind, Scheduled: listed.Scheduled, Recurs: listed.Recurs,
			Timezone: listed.Timezone, Cron: listed.Cron, Every: listed.Every, OneShot: listed.OneShot, Follows: listed.Follows,
		})
	}
	tx.note(err)
	tx.adoptFollowers(t.Name)
	search := strings.ToLower(strings.Join([]string{t.Name, t.Title, t.Description, t.Prompt, strings.Join(t.Command, " ")}, "\n"))
	tx.note(tx.write.SaveDefinition(ctx, queries.SaveDefinitionParams{Task: t.Key, Search: search, Spec: tx.json(&t.Spec)}))
}

// SaveTask stores a task's flags, times and record.
func (tx *Tx) SaveTask(t *Task) {
	var due task.Time
	if t.Active() {
		if due = t.SkipAt; due == 0 {
			due = t.NextRunAt
		}
	}
	tx.note(tx.write.SaveTask(ctx, queries.SaveTaskParams{
		Key: t.Key, UpdatedAt: int64(t.UpdatedAt), Paused: t.Paused, ArchivedAt: int64(t.ArchivedAt), NeedsApproval: t.NeedsApproval,
		NextRunAt: int64(t.NextRunAt), SkipAt: int64(t.SkipAt), LastTriggeredAt: int64(t.LastTriggeredAt), DueAt: int64(due),
		Success: t.Success, Attention: t.Attention, Failures: int64(t.Failures), Outcome: t.Outcome, NotifiedAt: int64(t.NotifiedAt), Usual: int64(t.Usual),
	}))
}

// DeleteTask removes a task and its runs, whose files go to the trash.
func (tx *Tx) DeleteTask(key int64) { tx.note(tx.write.DeleteTask(ctx, key)) }

// TaskByID gives nil if no task has the id.
func (r *Reader) TaskByID(id string) (*Task, error) { return first(r.tasks(r.q.TaskByID(ctx, id))) }
