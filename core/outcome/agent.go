package outcome

import (
	"cmp"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// recordAgent books what an agent's round showed, however it ended.
func (t *turn) recordAgent() {
	p, out := t.p, &t.out
	if t.result.Cause == CauseInterrupted {
		p.Cut = true
		t.cutOff()
		return
	}
	t.resumed = p.Session != "" && (p.Briefed || p.Session == t.terms.Given.Session)
	if out.Session != "" && out.Session != p.Session {
		if p.Session != "" { // the CLI began a new one by itself
			p.Counted = agent.Usage{}
		}
		p.Session = out.Session
	}
	p.Cut, t.run.SessionID, t.step.Quotas = false, cmp.Or(p.Session, t.run.SessionID), out.Quotas
	if t.result.Cause == CauseFinished {
		t.run.ExitCode = nil // it would only tell of Errand's own signal
	}
	if t.isPlain() {
		out.Finished = t.result.ExitedWell()
	}
	if out.Active {
		p.Briefed, p.Waits, p.Offline = true, 0, 0
	}
	t.count()
	t.status = agent.ReadStatus(out.Final)
	if task.Value(out.Fault).Kind == agent.Budget && t.status.Word != "" { // it was the report that passed the cap
		out.Finished, out.Fault = true, nil
	}
	if out.Capped {
		t.status.Word = cmp.Or(t.status.Word, agent.StatusContinue)
	}
	if t.wantsNetwork() {
		out.Denials = append(out.Denials, task.Denial{Tool: "network", Allow: task.AllowNetwork})
	}
	t.addDenials(out.Denials)
	p.Lack, p.LackPhrase = out.Lack, out.LackPhrase
	report := cmp.Or(t.status.Report, agent.ReadStatus(out.Before).Report)
	bareAnswer := p.Cue.Step == "ask" && out.Calls == 0 && len(report) <= max(len(p.Words), maxBareAnswer)
	if p.Words == "" || report != "" && !bareAnswer && (out.Finished || t.status.Word != "") {
		p.Words = report
	}
}

func (t *turn) addDenials(denials []task.Denial) {
	for _, d := range denials {
		if !slices.ContainsFunc(t.run.Denials, d.Same) && len(t.run.Denials) < agent.MaxDenials {
			t.run.Denials = append(slices.Clip(t.run.Denials), d)
		}
		t.p.Try.Denied = &d
	}
}

// wantsNetwork is true of an agent that, told there is no network, gives up without trying it.
func (t *turn) wantsNetwork() bool {
	spec, why := t.terms.Spec, strings.ToLower(t.status.Why)
	if task.Value(spec.Network) || spec.Access == task.Full || t.isPlain() {
		return false
	}
	named := slices.ContainsFunc([]string{"network", "internet", "web access", "web tools", "网络", "联网"}, func(word string) bool { return strings.Contains(why, word) })
	return named && !slices.ContainsFunc(slices.Concat(t.run.Denials, t.out.Denials), func(d task.Denial) bool {
		return d.Allow == task.AllowNetwork || strings.HasPrefix(d.Allow, "host:")
	})
}

// maxBareAnswer is the length up to which an answer to the status question is no report.
const maxBareAnswer = 200

// afterAgent is the verdict on an agent's round.
func (t *turn) afterAgent() Step {
	spec, out, cause := t.terms.Spec, &t.out, t.result.Cause
	if !out.Finished {
		switch {
		case cause == CauseSpawn:
			return t.cannotRun(task.ReasonSpawn, message.Sentence(t.result.Error))
		case cause == CauseBudget || task.Value(out.Fault).Kind == agent.Budget:
			return t.afterBudget()
		case out.Fault != nil && out.Fault.Kind != agent.Other && (cause != CauseTimeout || !out.Active):
			return t.afterFault(out.Fault)
		case cause == CauseTimeout:
			return t.timedOut()
		}
	}
	if t.cannotResume() {
		return t.lostSession(message.New("trouble.subject", t.title(), t.deathCause()))
	}
	t.p.Try.Rounds++
	switch {
	case out.Finished && (out.Final != "" || out.Calls > 0 || t.isPlain()):
		t.p.Try.Dead, t.p.Try.Lost, t.p.Stuck.Balks = 0, 0, 0
		return t.afterStatus()
	case cause == CauseSilence:
		return t.stalled(message.New("outcome.stall-silence", spec.StallAfter), message.New("outcome.advice-stall-after"))
	case cause == CauseLoop:
		return t.stalled(message.New("outcome.stall-loop", max(spec.StallThreshold, 2)), message.New("outcome.advice-transcript"))
	case t.isPlain() && t.status.Word == agent.StatusBlocked:
		return t.afterStatus()
	case t.isPlain():
		return t.fail(task.ReasonExit, message.New("outcome.agent-failed", t.title(), t.result.HowItEnded(), aside(lastLine(t.result.Tail))))
	default:
		return t.died()
	}
}

// isPlain is true of a CLI without an adapter, of which only the text and the exit code are known.
func (t *turn) isPlain() bool { return t.profile.Adapter == agent.Plain }

func (t *turn) title() string { return t.profile.Traits().Title }

func (t *turn) afterStatus() Step {
	if t.canHear() {
		return t.hear(Cue{})
	}
	try, spec, plain := &t.p.Try, t.terms.Spec, t.isPlain()
	asked := try.Asked
	try.Asked = t.status.Word == ""
	if try.Idle++; t.out.Calls > 0 || plain {
		try.Idle = 0
	}
	switch t.status.Word {
	case agent.StatusDone:
		return t.claimDone("")
	case agent.StatusNothing:
		return t.claimDone(task.ReasonNothing)
	case agent.StatusContinue:
		if try.Idle >= spec.StallThreshold {
			try.Idle = 0
			return t.stalled(message.New("outcome.stall-idle", spec.StallThreshold), message.New("outcome.advice-concrete"))
		}
		return t.again(Cue{Step: "continue"}, message.New("outcome.continue"))
	case agent.StatusBlocked:
		return t.blocked()
	}
	switch {
	case plain: // it was never told of the status line
		return t.claimDone("")
	case !asked && try.Rounds < spec.MaxRounds && !t.overBudget():
		return t.again(Cue{Step: "ask"}, message.New("outcome.ask"))
	case try.Denied != nil:
		return t.fail(task.ReasonBlocked, message.New("outcome.refused",
			try.Denied.Tool, asideOf(try.Denied.Says()), t.remedy()))
	default:
		return t.claimDone(task.ReasonUnconfirmed)
	}
}
