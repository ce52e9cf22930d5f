package store

import (
	"cmp"
	"fmt"

	"errand/core/message"
	"errand/core/queue"
	"errand/core/task"
)

// Run is a run with what the scheduler needs to place it.
type Run struct {
	task.Run
	queue.Ticket
}

const (
	runColumns = `state, reason, trigger, started_at, ended_at, wait_until, unread, exit_code, attempts, rounds, unblocks, missed,
		cost, tokens, agent, session, message, phrase, summary, denials, denied, is_agent, fallback, folder, priority, difficulty, deadline, round, stop`
	selectRuns = `SELECT r.id, task, name, title, scheduled_for, queued_at, state, reason, trigger, started_at, ended_at, wait_until,
		unread, exit_code, attempts, rounds, unblocks, missed, cost, tokens, agent, session, message, phrase, summary, denials`
	fromRuns = ` FROM runs r CROSS JOIN tasks ON key = task `
)

func runPlaces(r *task.Run) []any {
	return []any{
		&r.ID, &r.TaskKey, &r.Task, &r.Title, &r.ScheduledFor, &r.QueuedAt, &r.State, &r.Reason, &r.Trigger, &r.StartedAt, &r.EndedAt, &r.WaitUntil,
		&r.Unread, &r.ExitCode, &r.Attempts, &r.Rounds, &r.Unblocks, &r.Missed, &r.CostUSD, &r.Tokens, &r.Agent, &r.SessionID, &r.Message,
		lenientColumn{&r.Phrase, func(error) {}}, &r.Summary,
		lenientColumn{&r.Denials, func(error) { r.Denials = []task.Denial{{Tool: "something", Detail: "the record of it cannot be read"}} }},
	}
}

func (r *Reader) runs(where string, args ...any) ([]task.Run, error) {
	return all(r, selectRuns+fromRuns+where, args, runPlaces)
}

// Run gets one run, which must exist.
func (r *Reader) Run(id int64) (*Run, error) {
	run, err := first(all(r, selectRuns+`, r.is_agent, fallback, folder, priority, difficulty, deadline, round, stop`+fromRuns+`WHERE r.id = ?`, []any{id},
		func(r *Run) []any {
			return append(runPlaces(&r.Run), &r.IsAgent, &r.Fallback, &r.Folder, &r.Priority, &r.Difficulty, &r.Deadline, &r.Round, &r.Stop)
		}))
	if run == nil && err == nil {
		err = task.Errorf(task.NotFound, "there is no run %d", id)
	}
	return run, err
}

// Live gives the run's summary.
func (r *Run) Live(t *Task) queue.Run {
	return queue.Run{
		Ticket: r.Ticket, ID: r.ID, Task: r.TaskKey, State: r.State, Reason: r.Reason, Trigger: r.Trigger, Agent: r.Agent,
		QueuedAt: r.QueuedAt, WaitUntil: r.WaitUntil, TaskHeld: t.Paused || t.NeedsApproval,
	}
}

// EachLiveRun visits the runs that have not ended.
func (r *Reader) EachLiveRun(visit func(queue.Run)) error {
	var l queue.Run
	return r.each(`SELECT r.id, task, state, reason, trigger, agent, queued_at, wait_until, paused OR needs_approval,
		r.is_agent, fallback, folder, priority, difficulty, deadline, round, stop`+fromRuns+`WHERE state IN ('pending', 'running')`, nil,
		[]any{
			&l.ID, &l.Task, &l.State, &l.Reason, &l.Trigger, &l.Agent, &l.QueuedAt, &l.WaitUntil, &l.TaskHeld,
			&l.IsAgent, &l.Fallback, &l.Folder, &l.Priority, &l.Difficulty, &l.Deadline, &l.Round, &l.Stop,
		},
		func() error { visit(l); return nil })
}

// LastRunID is the highest id that was ever used.
func (r *Reader) LastRunID() (id int64, err error) {
	err = r.one(`SELECT seq FROM sqlite_sequence WHERE name = 'runs'`, nil, &id)
	return id, err
}

// HasRunFor is true if a due time of the task has its run already.
func (r *Reader) HasRunFor(key int64, at task.Time) (found bool, err error) {
	err = r.one(`SELECT 1 FROM runs WHERE task = ? AND scheduled_for = ? AND scheduled_for > 0`, []any{key, at}, &found)
	return found, err
}

// CurrentRun gives the task's oldest live run, else its latest that was not passed over,
// else its latest, else 0.
func (r *Reader) CurrentRun(key int64) (id int64, err error) {
	err = r.one(`SELECT id FROM runs WHERE task = ? ORDER BY state = 'running' DESC, ended_at = 0 DESC,
		state = 'skipped' AND reason IN ('overlap', 'missed', 'user'), iif(ended_at = 0, id, -id) LIMIT 1`, []any{key}, &id)
	return id, err
}

// LastSession gives the task's newest run that had an agent session, or nil.
func (r *Reader) LastSession(key int64) (*task.Run, error) {
	return first(r.runs(`WHERE task = ? AND session != '' ORDER BY r.id DESC LIMIT 1`, key))
}

// LastWorked gives the task's newest run in which an agent had a round, or 0.
func (r *Reader) LastWorked(key int64) (id int64, err error) {
	err = r.one(`SELECT id FROM runs WHERE task = ? AND is_agent AND rounds > 0 ORDER BY id DESC LIMIT 1`, []any{key}, &id)
	return id, err
}

func (tx *Tx) runValues(r *Run) []any {
	var denials string
	if len(r.Denials) > 0 {
		denials = tx.json(r.Denials)
	}
	return []any{
		r.State, r.Reason, r.Trigger, r.StartedAt, r.EndedAt, r.WaitUntil, r.Unread, r.ExitCode, r.Attempts, r.Rounds, r.Unblocks, r.Missed,
		r.CostUSD, r.Tokens, r.Agent, r.SessionID, r.Message, tx.phrase(r.Phrase), r.Summary, denials, r.Denied(),
		r.IsAgent, r.Fallback, r.Folder, r.Priority, r.Difficulty, r.Deadline, r.Round, r.Stop,
	}
}

// AddRun stores a new run under the id that it has been given.
func (tx *Tx) AddRun(r *Run) {
	values := append(tx.runValues(r), r.ID, r.TaskKey, r.ScheduledFor, r.QueuedAt)
	tx.exec(`INSERT INTO runs (`+runColumns+`, id, task, scheduled_for, queued_at) VALUES (`+marks(len(values))+`)`, values...)
	tx.reflectRun(&r.Run)
}

// SaveRun changes a live run. The outcome of one that has ended never changes again.
func (tx *Tx) SaveRun(r *Run) {
	values := tx.runValues(r)
	changed, _ := tx.exec(`UPDATE runs SET (`+runColumns+`) = (`+marks(len(values))+`) WHERE id = ? AND ended_at = 0`, append(values, r.ID)...)
	if changed == 0 && tx.err == nil {
		tx.err = fmt.Errorf("run %d has ended and cannot change", r.ID)
	}
	tx.reflectRun(&r.Run)
}

// reflectRun keeps the task's copy of its newest run, and the totals, in step.
func (tx *Tx) reflectRun(r *task.Run) {
	tx.exec(`UPDATE tasks SET recent = substr(recent || ?, -20), (last_run, last_state, last_reason, last_at) = (max(last_run, ?2),
		iif(last_run > ?2, last_state, ?3), iif(last_run > ?2, last_reason, ?4), iif(last_run > ?2, last_at, ?5)) WHERE key = ?6`,
		letter(r), r.ID, r.State, r.Verdict(), cmp.Or(r.EndedAt, r.StartedAt, r.QueuedAt), r.TaskKey)
	if !r.State.Live() {
		tx.addTotal(r.EndedAt, totalOf(r))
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

// MarkRead clears the unread mark of some runs or, given none, of all.
func (tx *Tx) MarkRead(ids ...int64) {
	if len(ids) == 0 {
		tx.exec(`UPDATE runs SET unread = 0 WHERE unread`)
		tx.exec(`UPDATE tasks SET attention = 0 WHERE attention > 0`)
		return
	}
	list := tx.json(ids)
	tx.exec(`UPDATE runs SET unread = 0 WHERE id IN (SELECT value FROM json_each(?))`, list)
	tx.exec(`UPDATE tasks SET attention = 0 WHERE attention > 0 AND attention IN (SELECT value FROM json_each(?))`, list)
}

// AppendMessage adds a sentence to a run's message, for what its ending set off.
func (tx *Tx) AppendMessage(id int64, sentence any) {
	added, ok := sentence.(message.Phrase)
	if !ok {
		added = message.Plain(fmt.Sprint(sentence))
	}
	run, err := tx.Run(id)
	if err != nil {
		tx.err = cmp.Or(tx.err, err)
		return
	}
	said := message.Sentences(run.Says(), added)
	tx.exec(`UPDATE runs SET message = ?, phrase = ? WHERE id = ?`, said.String(), tx.phrase(said), id)
}

func (tx *Tx) phrase(p message.Phrase) string {
	if p.IsZero() {
		return ""
	}
	return tx.json(p)
}
