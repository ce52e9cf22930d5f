package goal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/task"
)

// recordAgent books what an agent's round showed, however it ended.
func (t *turn) recordAgent() {
	p, out := t.p, &t.out
	if t.result.Cause == "interrupted" {
		p.Cut = true
		t.cutOff()
		return
	}
	if out.Session != "" && out.Session != p.Session {
		if p.Session != "" { // the CLI began a new one by itself
			p.Counted = agent.Usage{}
		}
		p.Session = out.Session
	}
	p.Cut, t.run.SessionID, t.step.Quotas = false, cmp.Or(p.Session, t.run.SessionID), out.Quotas
	if t.result.Cause == causeFinished {
		t.run.ExitCode = nil // it would only tell of Errand's own signal
	}
	if t.profile.Adapter == agent.Plain {
		out.Finished = t.exitedWell()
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
	p.Lack = out.Lack
	report := cmp.Or(t.status.Report, agent.ReadStatus(out.Before).Report)
	bareAnswer := p.Cue.Step == "ask" && out.Calls == 0 && len(report) <= max(len(p.Words), maxBareAnswer)
	if p.Words == "" || report != "" && !bareAnswer && (out.Finished || t.status.Word != "") {
		p.Words = report
	}
}

func (t *turn) addDenials(denials []task.Denial) {
	for _, d := range denials {
		if !slices.Contains(t.run.Denials, d) && len(t.run.Denials) < agent.MaxDenials {
			t.run.Denials = append(slices.Clip(t.run.Denials), d)
		}
		t.p.Try.Denied = &d
	}
}

// wantsNetwork is true of an agent that, told there is no network, gives up without trying it.
func (t *turn) wantsNetwork() bool {
	spec, why := t.job.Spec, strings.ToLower(t.status.Why)
	if task.Value(spec.Network) || spec.Access == task.Full || t.profile.Adapter == agent.Plain {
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
	spec, out, cause := t.job.Spec, &t.out, t.result.Cause
	if !out.Finished {
		switch {
		case cause == "spawn":
			return t.cannotRun(task.ReasonSpawn, sentence(t.result.Error))
		case cause == causeBudget || task.Value(out.Fault).Kind == agent.Budget:
			return t.afterBudget()
		case out.Fault != nil && out.Fault.Kind != agent.Other && (cause != "timeout" || !out.Active):
			return t.afterFault(out.Fault)
		case cause == "timeout":
			return t.timedOut()
		}
	}
	t.p.Try.Rounds++
	switch {
	case out.Finished && (out.Final != "" || out.Calls > 0 || t.profile.Adapter == agent.Plain):
		t.p.Try.Dead = 0
		return t.afterStatus()
	case cause == "silence":
		return t.stalled(fmt.Sprintf("there was no output for %s", spec.StallAfter), "raise stall-after if its work is that slow")
	case cause == causeLoop:
		return t.stalled(fmt.Sprintf("the same tool call gave the same result %d times running", max(spec.StallThreshold, 2)), "see the transcript for where it is stuck")
	case t.profile.Adapter == agent.Plain && t.status.Word == agent.StatusBlocked:
		return t.afterStatus()
	case t.profile.Adapter == agent.Plain:
		return t.fail(task.ReasonExit, "%s %s%s; see its output.", t.title(), t.howItEnded(), aside(lastLine(t.result.Tail)))
	default:
		return t.died()
	}
}

func (t *turn) title() string { return t.profile.Traits().Title }

func (t *turn) afterStatus() Step {
	try, spec, plain := &t.p.Try, t.job.Spec, t.profile.Adapter == agent.Plain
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
			return t.stalled(fmt.Sprintf("%d rounds in a row made no tool call", spec.StallThreshold), "make the task more concrete")
		}
		return t.again(Cue{Step: "continue"}, "The agent has more to do, and goes on.")
	case agent.StatusBlocked:
		why := cmp.Or(quote(t.status.Why), "it gave no cause")
		return t.unblock(Cue{"steer", quote(t.status.Why)}, "The agent is blocked ("+why+"), and is asked to find another way.",
			task.ReasonBlocked, "The agent is blocked ("+why+"); "+t.remedy()+".")
	}
	switch {
	case plain: // it was never told of the status line
		return t.claimDone("")
	case !asked && try.Rounds < spec.MaxRounds && !t.overBudget():
		return t.again(Cue{Step: "ask"}, "The agent gave no status line, and is asked for one.")
	case try.Denied != nil:
		return t.fail(task.ReasonBlocked, "The agent never said that it had finished, and it was refused %s%s; %s.",
			try.Denied.Tool, aside(try.Denied.Detail), t.remedy())
	default:
		return t.claimDone(task.ReasonUnconfirmed)
	}
}

// remedy says what gets a blocked run going again.
func (t *turn) remedy() string {
	d := task.Value(t.p.Try.Denied)
	advice := "clear that up, then reply to the run"
	if d.Allow != "" {
		advice = "reply and allow " + quote(d.Allow) + " to let it go on"
	}
	if t.p.Lack != "" {
		advice += " (to let it run any command, " + t.p.Lack + ")"
	}
	return advice
}

func (t *turn) stalled(why, advice string) Step {
	return t.unblock(Cue{"nudge", why}, "The agent stalled, as "+why+", and is nudged.", task.ReasonStalled, "The agent stalled, as "+why+"; "+advice+".")
}

// unblock steers the agent if the attempt has an unblock left, and else fails the attempt.
func (t *turn) unblock(cue Cue, note string, reason task.Reason, failure string) Step {
	if t.p.Try.Unblocks >= task.Value(t.job.Spec.MaxUnblocks) || t.p.Try.Rounds >= t.job.Spec.MaxRounds {
		return t.fail(reason, "%s", failure)
	}
	t.p.Try.Unblocks++
	t.run.Unblocks++
	return t.again(cue, note)
}

// died follows a round that crashed, or gave nothing readable.
func (t *turn) died() Step {
	how := t.howItEnded() + " without a result"
	switch line := lastLine(agent.Uncolour(t.result.Tail)); {
	case t.out.Fault != nil:
		how = "failed" + aside(t.out.Fault.Text)
	case t.out.Finished:
		how = "gave an empty answer"
	case !strings.HasPrefix(line, "{"):
		how += aside(line)
	}
	if t.p.Try.Dead++; t.p.Try.Dead >= t.job.Spec.MaxUnreachable {
		if t.p.Try.Dead > 1 {
			how += fmt.Sprintf(", which makes %d dead rounds in a row", t.p.Try.Dead)
		}
		return t.fail(task.ReasonUnreachable, "%s %s; see the log, and try it in a terminal.", t.title(), how)
	}
	t.cutOff()
	return t.again(t.p.Cue, t.title()+" "+how+", and is started again.")
}

// cutOff sets the cue after a round that did not reach its end. If the model never
// answered, it has yet to hear the cue that it was given.
func (t *turn) cutOff() {
	if t.out.Active || t.p.Cut && t.p.Cue.Step == "" {
		t.p.Cue = Cue{Step: "resume"}
	}
}

// again gives the agent another round, if its limits allow.
func (t *turn) again(cue Cue, note string) Step {
	t.p.Cue = cue
	switch rounds := t.job.Spec.MaxRounds; {
	case t.overBudget():
		return t.failOnBudget()
	case t.p.Try.Rounds >= rounds:
		return t.fail(task.ReasonRounds, "The agent had not finished after %d rounds; raise max-rounds or split the task.", rounds)
	case t.outOfTime():
		return t.timedOut()
	}
	t.note(cmp.Or(cue.Step, "resume"), "%s", note)
	return t.next(KindAgent)
}

// newSession has the next round start afresh, told of what came before.
func (t *turn) newSession(why, problem string) {
	p := t.p
	p.Conversation = Conversation{Handover: Handover{Why: why, Problem: cmp.Or(problem, p.Handover.Problem)}}
}
