package store

import (
	"cmp"
	"database/sql"
	"errors"

	"errand/core/message"
	"errand/core/queue"
	"errand/core/store/queries"
	"errand/core/task"
)

// Run is a run with what the scheduler needs to place it.
type Run struct {
	task.Run
	queue.Ticket
	Lane int // see queue.Run
}

func (known phrases) run(row *queries.NamedRun) task.Run {
	denials, err := decode[[]task.Denial](row.Denials)
	if err != nil {
		why := message.New("store.denials-unreadable")
		denials = []task.Denial{{Tool: "?", Detail: why.String(), DetailPhrase: why}}
	}
	return task.Run{
		ID: row.ID, TaskKey: row.Task, Task: row.Name, Title: cmp.Or(row.ItemTitle, row.Title), Item: row.ItemTitle, ItemKey: row.Item,
		State: task.State(row.State), Reason: task.Reason(row.Reason), Trigger: task.Trigger(row.Trigger),
		ScheduledFor: task.Time(row.ScheduledFor), QueuedAt: task.Time(row.QueuedAt), StartedAt: task.Time(row.StartedAt), EndedAt: task.Time(row.EndedAt), WaitUntil: task.Time(row.WaitUntil),
		Unread: row.Unread, ExitCode: row.ExitCode, Attempts: int(row.Attempts), Rounds: int(row.Rounds), Unblocks: int(row.Unblocks),
		Missed: int(row.Missed), CostUSD: row.Cost, Tokens: row.Tokens, Agent: row.Agent, SessionID: row.Session,
		Message: row.Message, Phrase: known.decode(row.Phrase), Summary: row.Summary, Denials: denials,
	}
}

func runs(rows []queries.NamedRun, err error) ([]task.Run, error) {
	return convert(rows, phrases{}.run), err
}

// Run gets one run, which must exist.
func (r *Reader) Run(id int64) (*Run, error) {
	row, err := r.q.Run(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, task.Refuse(task.NotFound, "store.no-run", id)
	} else if err != nil {
		return nil, err
	}
	return &Run{phrases{}.run(&row.NamedRun), queue.Ticket{
		IsAgent: row.IsAgent, Fallback: row.Fallback, Folder: row.Folder, Priority: int(row.Priority), Difficulty: int(row.Difficulty),
		Deadline: task.Time(row.Deadline), Round: int(row.Round), Stop: task.Reason(row.Stop),
	}, int(row.Lane)}, nil
}

// Live gives the run's summary.
func (r *Run) Live(t *Task) queue.Run {
	return queue.Run{
		Ticket: r.Ticket, ID: r.ID, Task: r.TaskKey, Item: r.ItemKey, Lane: r.Lane, State: r.State, Reason: r.Reason, Trigger: r.Trigger, Agent: r.Agent,
		QueuedAt: r.QueuedAt, WaitUntil: r.WaitUntil, TaskHeld: t.Paused || t.NeedsApproval,
	}
}

// EachLiveRun visits the runs that have not ended.
func (r *Reader) EachLiveRun(visit func(queue.Run)) error {
	rows, err := r.q.LiveRuns(ctx)
	for _, row := range rows {
		visit(queue.Run{
			ID: row.ID, Task: row.Task, Item: row.Item, Lane: int(row.Lane), State: task.State(row.State), Reason: task.Reason(row.Reason), Trigger: task.Trigger(row.Trigger), Agent: row.Agent,
			QueuedAt: task.Time(row.QueuedAt), WaitUntil: task.Time(row.WaitUntil), TaskHeld: row.Paused || row.NeedsApproval,
			Ticket: queue.Ticket{
				IsAgent: row.IsAgent, Fallback: row.Fallback, Folder: row.Folder, Priority: int(row.Priority), Difficulty: int(row.Difficulty),
				Deadline: task.Time(row.Deadline), Round: int(row.Round), Stop: task.Reason(row.Stop),
			},
		})
	}
	return err
}

// LastRunID is the highest id that was ever used.
func (r *Reader) LastRunID() (id int64, err error) {
	return orZero(r.q.LastRunID(ctx))
}

// HasRunFor is true if a due time of the task has its run already.
func (r *Reader) HasRunFor(key int64, at task.Time) (found bool, err error) {
	return orZero(r.q.HasRunFor(ctx, queries.HasRunForParams{Task: key, ScheduledFor: int64(at)}))
}

// CurrentRun gives the task's oldest live run, else its latest that was not passed over,
// else its latest, else 0.
func (r *Reader) CurrentRun(key int64) (id int64, err error) {
	return orZero(r.q.CurrentRun(ctx, key))
}

// LastSession gives the task's newest run that had an agent session, or nil.
func (r *Reader) LastSession(key int64) (*task.Run, error) {
	return first(runs(r.q.LastSession(ctx, key)))
}

// LastWorked gives the task's newest run in which an agent had a round, or 0.
func (r *Reader) LastWorked(key int64) (id int64, err error) {
	return orZero(r.q.LastWorked(ctx, key))
}

func (tx *Tx) runValues(r *Run) queries.AddRunParams {
	var denials string
	if len(r.Denials) > 0 {
		denials = tx.json(r.Denials)
	}
	return queries.AddRunParams{
		ID: r.ID, Task: r.TaskKey, State: string(r.State), Reason: string(r.Reason), Trigger: string(r.Trigger),
		ScheduledFor: int64(r.ScheduledFor), QueuedAt: int64(r.QueuedAt), StartedAt: int64(r.StartedAt), EndedAt: int64(r.EndedAt), WaitUntil: int64(r.WaitUntil),
		Unread: r.Unread, ExitCode: r.ExitCode, Attempts: int64(r.Attempts), Rounds: int64(r.Rounds), Unblocks: int64(r.Unblocks),
		Missed: int64(r.Missed), Cost: r.CostUSD, Tokens: r.Tokens, Agent: r.Agent, Session: r.SessionID,
		Message: r.Message, Phrase: tx.phrase(r.Phrase), Summary: r.Summary, Denials: denials, Denied: r.Denied(),
		IsAgent: r.IsAgent, Fallback: r.Fallback, Folder: r.Folder, Priority: int64(r.Priority), Difficulty: int64(r.Difficulty),
		Deadline: int64(r.Deadline), Round: int64(r.Round), Stop: string(r.Stop), Lane: int64(r.Lane), Item: r.ItemKey, ItemTitle: r.Item,
	}
}

// AddRun stores a new run under the id that it has been given.
func (tx *Tx) AddRun(r *Run) {
	tx.note(tx.write.AddRun(ctx, tx.runValues(r)))
	tx.reflectRun(&r.Run)
}

// SaveRun changes a live run, all but its task and the times that it was due and queued.
// The outcome of one that has ended never changes again.
func (tx *Tx) SaveRun(r *Run) {
	changed, err := tx.write.SaveLiveRun(ctx, queries.SaveLiveRunParams(tx.runValues(r)))
	if changed == 0 && err == nil {
		err = message.Error("store.run-ended", r.ID)
	}
	tx.note(err)
	tx.reflectRun(&r.Run)
}

// reflectRun keeps the task's copy of its newest run, and the totals, in step.
func (tx *Tx) reflectRun(r *task.Run) {
	tx.note(tx.write.ReflectRun(ctx, queries.ReflectRunParams{
		Task: r.TaskKey, Run: r.ID, Letter: letter(r), State: string(r.State), Reason: string(r.Verdict()), At: int64(cmp.Or(r.EndedAt, r.StartedAt, r.QueuedAt)),
	}))
	if !r.State.Live() {
		tx.addTotal(r.EndedAt, totalOf(r))
		tx.note(tx.write.TallyRun(ctx, r.ID))
	}
}

// letter is a run's mark in task.Task.Recent.
func letter(r *task.Run) string {
	switch {
	case r.State.Live():
		return ""
	case r.Denied():
		return "r"
	case r.Reason == task.ReasonUnconfirmed || r.Reason == task.ReasonNothing:
		return string(r.Reason[:1])
	case r.State == task.Stopped:
		return "x"
	}
	return string(r.State[:1])
}

// SomeUnread gives the ids of up to so many unread runs.
func (r *Reader) SomeUnread(most int) ([]int64, error) { return r.q.SomeUnread(ctx, int64(most)) }

// MarkAllRead is MarkRead for every run.
func (tx *Tx) MarkAllRead() {
	tx.note(tx.write.MarkAllRead(ctx))
	tx.note(tx.write.ClearAllAttention(ctx))
}

// MarkRead clears the unread mark of some runs, which then no longer need the user.
func (tx *Tx) MarkRead(ids ...int64) {
	if len(ids) == 0 {
		return
	}
	list := array(ids)
	tx.note(tx.write.MarkRead(ctx, list))
	tx.note(tx.write.ClearAttention(ctx, list))
}
