package outcome

import (
	"fmt"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// claimDone is the one way to done: it leads through the check, if there is one.
func (t *turn) claimDone(reason task.Reason) Step {
	if t.p.Claim = reason; t.terms.Spec.Check != "" {
		return t.goOn(KindCheck)
	}
	return t.done(reason)
}

func (t *turn) done(reason task.Reason) Step {
	return t.end(task.Done, reason, map[task.Reason]message.Phrase{
		task.ReasonVerified:    message.New("outcome.verified"),
		task.ReasonNothing:     message.New("outcome.nothing"),
		task.ReasonUnconfirmed: message.New("outcome.unconfirmed"),
	}[reason])
}

func (t *turn) afterCheck() Step {
	switch {
	case t.result.ExitedWell():
		t.note("check", message.New("outcome.check-passed", aside(t.terms.Spec.Check)))
		if t.canHear() {
			return t.hear(Cue{})
		} else if t.p.Claim == task.ReasonNothing {
			return t.done(task.ReasonNothing)
		}
		return t.done(task.ReasonVerified)
	case t.result.Cause == CauseTimeout:
		return t.timedOut()
	}
	how, line := t.result.HowItEnded(), aside(lastLine(t.result.Tail))
	if t.result.Cause == CauseSpawn && strings.Contains(t.result.Error.String(), task.AllowUnconfined) { // another attempt would meet the same
		t.addDenials([]task.Denial{{Tool: "check", Allow: task.AllowUnconfined}})
		return t.end(task.Failed, task.ReasonCheck, message.Sentence(t.result.Error))
	}
	t.addDenials(t.out.Denials)
	if !t.terms.Spec.IsAgent() || t.result.Cause == CauseSpawn || t.p.Takeover.Left && !t.canHear() {
		return t.fail(task.ReasonCheck, message.New("outcome.check-failed", how, line))
	}
	t.p.Try.Asked = false
	output := fmt.Sprintf("$ %s\n%s\n(It %s.)", t.terms.Spec.Check, strings.TrimSpace(t.result.Tail), t.result.HowItEnded())
	if t.canHear() {
		t.note("check", message.New("outcome.check-to-agent", how, line))
		return t.hear(Cue{Step: "check", Detail: output})
	}
	return t.unblock(Cue{"check", output}, message.New("outcome.check-to-agent", how, line),
		task.ReasonCheck, message.New("outcome.check-not-mended", how, line))
}
