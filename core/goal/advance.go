package goal

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/core/agent"
	"errand/core/supervisor"
	"errand/core/task"
)

const (
	maxRetryDelay = 5 * time.Minute
	// maxInterruptions keeps a round that takes its supervisor down from repeating for ever.
	maxInterruptions = 3
)

// turn is one call of Advance.
type turn struct {
	job    Job
	run    *task.Run
	p      *Progress
	result supervisor.Result
	now    task.Time
	step   Step // gathers events, a hold and quotas on the way to a decision

	profile agent.Profile
	out     watched
	status  agent.Status
	spent   agent.Usage // in this round
}

// Advance judges the round that has just ended, and updates run and p for the next.
func Advance(job Job, run *task.Run, p *Progress, r supervisor.Result, now task.Time) Step {
	t := &turn{job: job, run: run, p: p, result: r, now: now}
	t.record()
	switch {
	case r.Cause == "user" || r.Cause == "deadline":
		return t.end(task.Stopped, task.Reason(r.Cause), "%s", StopMessage(task.Reason(r.Cause)))
	case r.Cause == "interrupted" && (p.Kind == KindCommand || p.Try.Interruptions > maxInterruptions):
		return t.end(task.Failed, task.ReasonInterrupted,
			"The run was cut off, by a shutdown or a kill, and its outcome is unknown; look at its output before running it again.")
	case r.Cause == "interrupted":
		t.note("resume", "The round was cut off, by a shutdown or a kill, and is taken up again.")
		return t.next(p.Kind)
	case p.Kind == KindGate:
		return t.afterGate()
	case p.Kind == KindSetup:
		return t.afterSetup()
	case p.Kind == KindCheck:
		return t.afterCheck()
	case p.Kind == KindAgent:
		return t.afterAgent()
	case r.Cause == "spawn":
		return t.end(task.Failed, task.ReasonSpawn, "%s", sentence(r.Error))
	case r.Cause == "timeout":
		return t.timedOut()
	case !t.exitedWell():
		return t.fail(task.ReasonExit, "The command %s; see its output.", t.howItEnded())
	default:
		return t.claimDone("")
	}
}

// StopMessage is the message of a run that was stopped after it had started.
func StopMessage(reason task.Reason) string {
	if reason == task.ReasonUser {
		return "You stopped it."
	}
	return "Its deadline passed before it had finished; start it earlier, or move the deadline."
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
	if t.result.Cause != "interrupted" {
		t.p.Try.Interruptions = 0
	}
	if !t.job.Spec.IsAgent() || t.p.Kind == KindGate {
		return
	}
	t.profile, _ = agent.Resolve(asAgent(t.job.Spec, t.p.Agent), t.job.Settings) // Prepare reports any error
	_ = json.Unmarshal(t.result.Watch, &t.out)                                   // absent if the round never started, or was cut off
	for _, note := range t.out.Notes {
		if !slices.Contains(t.p.Notes, note) {
			t.p.Notes = append(slices.Clip(t.p.Notes), note)
			t.note("note", "%s", note)
		}
	}
	if t.p.Kind == KindAgent {
		t.recordAgent()
	}
}

func (t *turn) exitedWell() bool {
	return t.result.Cause == "" && t.result.ExitCode != nil && *t.result.ExitCode == 0
}

// howItEnded completes a sentence whose subject is the round's process.
func (t *turn) howItEnded() string {
	switch r := t.result; {
	case r.Cause == "spawn":
		return "could not start (" + strings.TrimSuffix(r.Error, ".") + ")"
	case r.Cause == "timeout":
		return "ran out of time"
	case r.Signal != "":
		return "was ended by signal " + r.Signal
	case r.ExitCode == nil:
		return "ended without an exit code"
	default:
		return fmt.Sprintf("exited with code %d", *r.ExitCode)
	}
}

// note adds one of Errand's own steps to the transcript.
func (t *turn) note(step, format string, args ...any) {
	t.step.Events = append(t.step.Events, task.Event{At: t.now, Kind: "step", Step: step, Text: fmt.Sprintf(format, args...)})
}

func (t *turn) end(state task.State, reason task.Reason, format string, args ...any) Step {
	t.step.State, t.step.Reason, t.step.Message = state, reason, fmt.Sprintf(format, args...)
	return t.step
}

// next goes on at once with a round of the given kind, if the attempt has time left.
func (t *turn) next(kind string) Step {
	if t.outOfTime() {
		return t.timedOut()
	}
	if t.p.Kind = kind; kind == workKind(t.job) {
		t.p.Kind = t.p.firstKind(t.job)
	}
	return t.end(task.Running, "", "")
}

func (t *turn) outOfTime() bool {
	limit := task.Value(t.job.Spec.Timeout).Std()
	return limit > 0 && t.p.Try.Elapsed >= limit
}

func (t *turn) wait(reason task.Reason, until task.Time, format string, args ...any) Step {
	t.step.WaitUntil = until
	return t.end(task.Pending, reason, format, args...)
}

func (t *turn) timedOut() Step {
	return t.fail(task.ReasonTimeout, "It was still running after %s; raise timeout or make the task smaller.", task.Value(t.job.Spec.Timeout))
}

// fail ends the attempt, and the run too if that was its last.
func (t *turn) fail(reason task.Reason, format string, args ...any) Step {
	message := fmt.Sprintf(format, args...) + t.setupHint(reason)
	attempts := t.job.Spec.MaxAttempts
	if t.p.Attempt >= attempts || t.overBudget() {
		return t.end(task.Failed, reason, "%s", message)
	}
	t.note("retry", "Attempt %d of %d failed. %s", t.p.Attempt, attempts, message)
	until := t.now.Add(backoff(t.job.Settings.RetryDelay.Std(), t.p.Attempt, maxRetryDelay))
	if problem := message; t.job.Spec.IsAgent() {
		if t.p.Kind == KindCheck {
			problem = paragraphs(message, t.result.Tail)
		}
		t.newSession("retry", problem)
	}
	t.p.Attempt++
	t.p.Kind, t.p.Try = t.p.firstKind(t.job), Try{}
	return t.wait(task.ReasonRetry, until, "Waiting for attempt %d of %d. %s", t.p.Attempt, attempts, message)
}

// backoff is the wait after the nth failure in a row.
func backoff(first time.Duration, n int, most time.Duration) time.Duration {
	delay := first
	for ; n > 1 && delay < most; n-- {
		delay *= 2
	}
	return max(first, min(delay, most))
}

// claimDone is the one way to done: it leads through the check, if there is one.
func (t *turn) claimDone(reason task.Reason) Step {
	if t.p.Claim = reason; t.job.Spec.Check != "" {
		return t.next(KindCheck)
	}
	return t.done(reason)
}

func (t *turn) done(reason task.Reason) Step {
	return t.end(task.Done, reason, "%s", map[task.Reason]string{
		task.ReasonVerified:    "The check passed.",
		task.ReasonNothing:     "The agent found nothing to do.",
		task.ReasonUnconfirmed: "The agent never said that it had finished; read its report, and add a check to be sure.",
	}[reason])
}

func (t *turn) afterCheck() Step {
	switch {
	case t.exitedWell():
		t.note("check", "Ran the check%s, which passed.", aside(t.job.Spec.Check))
		if t.p.Claim == task.ReasonNothing {
			return t.done(task.ReasonNothing)
		}
		return t.done(task.ReasonVerified)
	case t.result.Cause == "timeout":
		return t.timedOut()
	}
	what := "The check " + t.howItEnded() + aside(lastLine(t.result.Tail))
	if t.result.Cause == "spawn" && strings.Contains(t.result.Error, task.AllowUnconfined) { // another attempt would meet the same
		t.addDenials([]task.Denial{{Tool: "check", Allow: task.AllowUnconfined}})
		return t.end(task.Failed, task.ReasonCheck, "%s", sentence(t.result.Error))
	}
	t.addDenials(t.out.Denials)
	if !t.job.Spec.IsAgent() || t.result.Cause == "spawn" {
		return t.fail(task.ReasonCheck, "%s; see its output.", what)
	}
	t.p.Try.Asked = false
	output := fmt.Sprintf("$ %s\n%s\n(It %s.)", t.job.Spec.Check, strings.TrimSpace(t.result.Tail), t.howItEnded())
	return t.unblock(Cue{"check", output}, what+", and its output goes back to the agent.",
		task.ReasonCheck, what+", and the agent did not mend that; see its output, then reply to the run.")
}
