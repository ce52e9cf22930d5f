package outcome

import (
	"cmp"
	"encoding/json"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

const (
	maxRetryDelay = 5 * time.Minute
	// maxInterruptions keeps a round that takes its supervisor down from repeating for ever.
	maxInterruptions = 3
)

// turn is one call of Next.
type turn struct {
	terms  Terms
	run    *task.Run
	p      *Progress
	result Result
	now    task.Time
	step   Step // gathers events, a hold and quotas on the way to a decision

	profile agent.Profile
	out     Watched
	status  agent.Status
	resumed bool        // the round was to go on with a session that has a past
	spent   agent.Usage // in this round
}

// Next judges the round that has just ended, and updates run and p for the next.
func Next(terms Terms, run *task.Run, p *Progress, r Result, now task.Time) Step {
	t := &turn{terms: terms, run: run, p: p, result: r, now: now}
	t.record()
	switch {
	case r.Cause == string(task.ReasonUser) || r.Cause == string(task.ReasonDeadline):
		return t.end(task.Stopped, task.Reason(r.Cause), StopMessage(task.Reason(r.Cause)))
	case r.Cause == CauseAttach:
		return t.makeWay()
	case p.Kind == KindAttach:
		return t.afterAttach()
	case r.Cause == CauseInterrupted && (p.Kind == KindCommand || p.Try.Interruptions > maxInterruptions):
		return t.end(task.Failed, task.ReasonInterrupted,
			message.New("outcome.cut-off"))
	case r.Cause == CauseInterrupted:
		t.note("resume", message.New("outcome.round-cut-off"))
		return t.goOn(p.Kind)
	case p.Kind == KindGate:
		return t.afterGate()
	case p.Kind == KindSetup:
		return t.afterSetup()
	case p.Kind == KindCheck:
		return t.afterCheck()
	case p.Kind == KindAgent:
		return t.afterAgent()
	case r.Cause == CauseSpawn:
		return t.end(task.Failed, task.ReasonSpawn, message.Sentence(r.Error))
	case r.Cause == CauseTimeout:
		return t.timedOut()
	case !t.result.ExitedWell():
		return t.fail(task.ReasonExit, message.New("outcome.command-failed", t.result.HowItEnded()))
	default:
		return t.claimDone("")
	}
}

// StopMessage is the message of a run that was stopped after it had started.
func StopMessage(reason task.Reason) message.Phrase {
	if reason == task.ReasonUser {
		return message.New("outcome.stopped")
	}
	return message.New("outcome.deadline")
}

// record books what the round used, however it ended.
func (t *turn) record() {
	Begin(t.run, *t.p)
	if t.p.Kind == KindAgent || t.p.Kind == KindCommand {
		t.run.ExitCode = t.result.ExitCode
	}
	t.p.Rounds = t.run.Rounds
	t.p.Try.Elapsed += t.result.Elapsed
	t.p.Try.Interruptions++
	if t.result.Cause != CauseInterrupted {
		t.p.Try.Interruptions = 0
	}
	if !t.terms.Spec.IsAgent() || t.p.Kind == KindGate {
		return
	}
	t.profile, _ = t.terms.Settings.Profile(AsAgent(t.terms.Spec, t.p.Agent)) // starting the round reports any error
	_ = json.Unmarshal(t.result.Watch, &t.out)                                // absent if the round never started, or was cut off
	t.step.Events = t.p.noteOnce(t.out.Notes, t.now)
	switch t.p.Kind {
	case KindAgent:
		t.p.Takeover.Left = false
		t.recordAgent()
	case KindAttach:
		t.run.SessionID = cmp.Or(t.p.Session, t.run.SessionID)
	}
}

func stepEvent(step string, says message.Phrase, now task.Time) task.Event {
	return task.Event{At: now, Kind: "step", Step: step, Text: says.String(), Phrase: says}
}

// note adds one of Errand's own steps to the transcript.
func (t *turn) note(step string, says message.Phrase) {
	t.step.Events = append(t.step.Events, stepEvent(step, says, t.now))
}

func (t *turn) end(state task.State, reason task.Reason, says message.Phrase) Step {
	t.step.State, t.step.Reason, t.step.Phrase = state, reason, says
	return t.step
}

// goOn goes on at once with a round of the given kind, if the attempt has time left.
func (t *turn) goOn(kind string) Step {
	if t.outOfTime() {
		return t.timedOut()
	}
	if t.p.Kind = kind; kind == workKind(t.terms.Spec) {
		t.p.Kind = t.p.firstKind(t.terms.Spec)
	}
	return t.end(task.Running, "", message.Phrase{})
}

func (t *turn) outOfTime() bool {
	limit := task.Value(t.terms.Spec.Timeout).Std()
	return limit > 0 && t.p.Try.Elapsed >= limit
}

func (t *turn) wait(reason task.Reason, until task.Time, says message.Phrase) Step {
	t.step.WaitUntil = until
	return t.end(task.Pending, reason, says)
}

func (t *turn) timedOut() Step {
	return t.fail(task.ReasonTimeout, message.New("outcome.timeout", task.Value(t.terms.Spec.Timeout)))
}

// fail ends the attempt, and the run too if that was its last.
func (t *turn) fail(reason task.Reason, says message.Phrase) Step {
	says = message.Sentences(says, t.setupHint(reason))
	attempts := t.terms.Spec.MaxAttempts
	if t.p.Attempt >= attempts || t.p.Takeover.Left || t.overBudget() {
		return t.end(task.Failed, reason, says)
	}
	t.note("retry", message.New("outcome.attempt-failed", t.p.Attempt, attempts, says))
	until := t.now.Add(backoff(t.terms.Settings.RetryDelay.Std(), t.p.Attempt, maxRetryDelay))
	if problem := says.String(); t.terms.Spec.IsAgent() {
		if t.p.Kind == KindCheck && t.result.Tail != "" {
			problem += "\n\n" + t.result.Tail
		}
		t.newSession("retry", problem)
	}
	t.p.Attempt++
	t.p.Kind, t.p.Try = t.p.firstKind(t.terms.Spec), Try{}
	return t.wait(task.ReasonRetry, until, message.New("outcome.retry", t.p.Attempt, attempts, says))
}

// backoff is the wait after the nth failure in a row.
func backoff(first time.Duration, n int, most time.Duration) time.Duration {
	delay := first
	for ; n > 1 && delay < most; n-- {
		delay *= 2
	}
	return max(first, min(delay, most))
}
