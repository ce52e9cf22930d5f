package landing

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// ticket is the sole right to change a result, until it is given an outcome.
type ticket struct {
	*entry
	unasked bool
	text    string // its commit's message, if the user gave one or a hook has passed it
	judged  bool   // by the commit hooks
	trouble *failure
	// redirected is true if the user has named the branch for its pull request.
	redirected bool

	// queued is true once it is to be merged, which the user can stop.
	queued  atomic.Bool
	stopped context.Context
	stop    context.CancelFunc

	note    atomic.Pointer[message.Phrase]
	outcome ops.Landing
	done    chan struct{}
}

func (t *ticket) progress() message.Phrase { return task.Value(t.note.Load()) }

func (d *Desk) ticket(run int64) *ticket {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tickets[run]
}

func (d *Desk) busy() map[int64]*ticket {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.tickets)
}

// claim gives nil if the result has changed hands since it was looked at.
func (d *Desk) claim(e *entry) *ticket {
	d.surveying.Lock()
	defer d.surveying.Unlock()
	now, _ := d.find(e.Run) // one that cannot be read cannot be claimed
	d.mu.Lock()
	defer d.mu.Unlock()
	if now == nil || now.Run != e.Run || now.Stage != e.Stage || now.Work != e.Work || d.tickets[e.Run] != nil {
		return nil
	}
	own := *e
	own.result = now
	t := &ticket{entry: &own, done: make(chan struct{})}
	t.stopped, t.stop = context.WithCancel(context.Background())
	d.tickets[e.Run] = t
	return t
}

func (d *Desk) say(tickets []*ticket, code message.Code, args ...any) {
	for _, t := range tickets {
		t.note.Store(new(message.New(code, args...)))
	}
	d.Changed()
}

// Progress says what is being done to results now.
func (d *Desk) Progress() ops.Progress {
	progress, busy := ops.Progress{Steps: []ops.Remark{}}, d.busy()
	for _, run := range slices.Sorted(maps.Keys(busy)) {
		step := ops.Remarks(busy[run].progress())
		if step.Message != "" && !slices.ContainsFunc(progress.Steps, func(other ops.Remark) bool { return other.Message == step.Message }) {
			progress.Steps = append(progress.Steps, step)
		}
	}
	return progress
}

// The outcomes, as ops.Landing lists them.
const (
	landed    = "landed"
	sentBack  = "sent-back"
	waits     = "waiting"
	passed    = "passed"
	proposed  = "proposed"
	discarded = "discarded"
)

func (e *entry) landing(outcome string, why message.Phrase) ops.Landing {
	return ops.Landing{
		Run: e.Run, Task: e.run.Task, Outcome: outcome, Remark: ops.Remarks(why), Into: e.target.Branch,
		Unchecked: e.source.Round.Job.Spec.Check == "", PullRequest: e.Proposal.URL,
	}
}

// release stores what became of results, and gives their tickets up.
func (d *Desk) release(outcome string, why message.Phrase, tickets ...*ticket) {
	if len(tickets) == 0 {
		return
	}
	var results []*result
	var dealtWith []int64 // by the user, who has yet to hear of what lands unasked
	for _, t := range tickets {
		if !t.unasked && (outcome == landed || outcome == proposed || outcome == discarded) {
			dealtWith = append(dealtWith, t.Run)
		}
		if t.Stage == store.Waiting && d.ctx.Err() == nil { // on quitting, the next start acts on its land again
			t.Note, t.Unasked = why, ""
			results = append(results, t.result)
		}
	}
	if err := d.write(func(tx *store.Tx) { put(tx, results...); tx.MarkRead(dealtWith...) }); err != nil {
		slog.Error("cannot record what became of a result", "cause", err)
	}
	for _, t := range tickets {
		t.outcome = t.landing(outcome, why.OrElse(t.Note))
		if outcome == landed {
			t.outcome.Commit = t.Commit
		} else if t.trouble != nil {
			t.outcome.Output = t.trouble.output
		}
		if t.unasked && (outcome == waits || outcome == sentBack) && d.ctx.Err() == nil && !t.isStopped() {
			d.notifyUnlanded(t.entry, t.outcome.Phrase)
		}
		d.mu.Lock()
		delete(d.tickets, t.Run)
		d.mu.Unlock()
		close(t.done)
	}
	d.Changed()
	d.Wake()
}

func (t *ticket) isReleased() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}
