package outcome

import (
	"cmp"

	"errand/core/message"
	"errand/core/task"
)

// cannotResume is true if a resumed session has come to nothing in a way that no CLI has words
// for: its file is damaged, or the service rejects its history. A first crash may be chance.
func (t *turn) cannotResume() bool {
	switch {
	case !t.resumed || t.out.Active || t.isPlain():
		return false
	case t.result.Cause == CauseSilence:
		return t.p.Cue.Step == "nudge"
	}
	return t.out.Fault != nil || t.p.Try.Dead > 0 || t.terms.Spec.MaxUnreachable <= 1
}

// lostSession begins another, which uses no attempt and none of max-rounds.
func (t *turn) lostSession(cause message.Phrase) Step {
	if !t.resumed && !t.out.Active && t.p.Try.Lost > 0 { // not even a new one will do
		return t.cannotRun(task.ReasonUnreachable, message.New("trouble.no-new-session", t.title(), asideOf(cause)))
	}
	if t.p.Try.Lost++; t.p.Try.Lost > t.terms.Spec.MaxUnreachable {
		return t.fail(task.ReasonUnreachable, message.New("outcome.no-session", t.title(), asideOf(cause)))
	}
	if t.overBudget() {
		return t.failOnBudget()
	}
	t.replaceSession()
	t.note("resume", message.New("outcome.new-session", asideOf(cause)))
	return t.goOn(KindAgent)
}

// replaceSession keeps a cue that a new session needs too.
func (t *turn) replaceSession() {
	cue := t.p.Cue
	t.newSession("lost", "")
	if t.p.Try.Dead = 0; cue.Step == "check" || cue.Step == "steer" {
		t.p.Cue = cue
	}
}

// newSession has the next round start afresh, told of what came before.
func (t *turn) newSession(why, problem string) {
	p := t.p
	p.Conversation = Conversation{Handover: Handover{Why: why, Problem: cmp.Or(problem, p.Handover.Problem)}}
}
