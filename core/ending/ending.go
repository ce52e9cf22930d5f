// Package ending decides what follows from the end of a run: whether the user is told, and
// what becomes of its task. It does no I/O, and has no clock.
package ending

import (
	"time"

	"errand/core/task"
)

// reminder is how often the rule "change" repeats the same bad news.
const reminder = 24 * time.Hour

// Facts is all that decides it.
type Facts struct {
	Run        *task.Run // as it has ended
	ByAgent    bool
	Task       *task.Task
	Resolved   *task.Spec  // the task with its defaults
	Record     task.Record // before this run
	PauseAfter int         // failures in a row, or 0 for never
	Now        task.Time
}

// Effects is what follows.
type Effects struct {
	Unread  bool
	Notify  bool
	Webhook bool
	Pause   bool // the task keeps failing
	Archive bool // unless the task has another run
	PassOn  bool // to the tasks that follow this one
}

// Decide works out what follows from a run's end.
func Decide(f Facts) (e Effects) {
	run, t := f.Run, f.Task
	skipped, byUser := run.State == task.Skipped, run.Reason == task.ReasonUser
	isResult := !skipped && !byUser
	e.Notify = isResult && f.isNews()
	// A routine success of a frequent command would bury the results that matter.
	routine := t.Recurs() && run.Clean() && (!f.ByAgent || run.Reason == task.ReasonNothing)
	e.Unread = e.Notify || isResult && !routine || skipped && !t.Scheduled() || t.TriggerKind() == task.OnAt && !byUser
	e.Webhook = f.Resolved.Webhook != "" && !skipped
	e.Pause = isOwnFailure(run) && f.PauseAfter > 0 && f.Record.Failures+1 >= f.PauseAfter && t.IsAgent() && t.Recurs() && !t.Paused &&
		run.Trigger != task.ByPoll
	e.Archive = t.Spent() || t.TriggerKind() == task.OnQueue && !t.Polls() && run.State == task.Done && !run.Denied() && task.Value(f.Resolved.AutoArchive)
	// A due time that was passed over says nothing about how the task is doing.
	e.PassOn = run.Trigger != task.ByPoll && (!skipped || run.Reason == task.ReasonGate || run.Reason == task.ReasonAfter)
	return e
}

// isOwnFailure is false for a refused sign-in, which says nothing about the task.
func isOwnFailure(run *task.Run) bool {
	return run.State == task.Failed && run.Reason != task.ReasonAuth
}

// isNews applies the task's notify rule to a result.
func (f Facts) isNews() bool {
	switch rule, run := f.Resolved.Notify, f.Run; {
	case rule == "never", run.Verdict() == task.ReasonNothing && f.Task.Recurs():
		return false
	case rule == "failure", run.Trigger == task.ByPoll: // a poll has a run only when it begins to fail
		return !run.Clean()
	case rule == "change":
		// No later run makes up for an item, so its failure is never old news.
		return inAWord(run) != f.Record.Outcome || !run.Clean() && (run.ForItem() || f.Now.Sub(f.Record.NotifiedAt) >= reminder)
	}
	return true
}

// inAWord is what the rule "change" compares.
func inAWord(run *task.Run) string {
	if run.State == task.Done && !run.Clean() {
		return string(run.Verdict())
	}
	return string(run.State)
}

// Book adds a run, which has its id by now, to its task's record.
func Book(record *task.Record, run *task.Run) {
	if run.State == task.Skipped {
		return
	}
	if run.Trigger == task.ByPoll { // that says nothing of how the work goes
		record.Attention = run.ID
		return
	}
	if record.Success = 0; run.Succeeded() {
		record.Success = run.ID
	}
	if run.Succeeded() && !run.ForItem() { // one item's success does not mend another's failure
		record.Attention = 0
	}
	if run.Reason != task.ReasonUser {
		record.Outcome = inAWord(run)
	}
	if run.State == task.Done {
		record.Failures = 0
	}
	if isOwnFailure(run) {
		record.Failures++
	}
	if run.NeedsUser() {
		record.Attention = run.ID
	}
}
