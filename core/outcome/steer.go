package outcome

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"errand/core/message"
	"errand/core/task"
)

// remedy says what gets a blocked run going again.
func (t *turn) remedy() message.Phrase {
	d := task.Value(t.p.Try.Denied)
	advice := message.New("outcome.advice-reply")
	if d.Allow != "" {
		advice = message.New("outcome.advice-allow", quote(d.Allow))
	}
	if lack := t.p.LackPhrase.Or(t.p.Lack); !lack.IsZero() {
		advice = message.New("outcome.advice-sandbox", advice, lack)
	}
	return advice
}

func (t *turn) stalled(why, advice message.Phrase) Step {
	return t.unblock(Cue{"nudge", why.String()}, message.New("outcome.nudge", why), task.ReasonStalled, message.New("outcome.stalled", why, advice))
}

// unblock steers the agent if the attempt has an unblock left, and else fails the attempt.
func (t *turn) unblock(cue Cue, note message.Phrase, reason task.Reason, failure message.Phrase) Step {
	if t.p.Try.Unblocks >= task.Value(t.terms.Spec.MaxUnblocks) || t.p.Try.Rounds >= t.terms.Spec.MaxRounds {
		return t.fail(reason, failure)
	}
	t.p.Try.Unblocks++
	t.run.Unblocks++
	return t.again(cue, note)
}

// deathCause completes a sentence whose subject is a CLI that crashed, or gave nothing readable.
func (t *turn) deathCause() message.Phrase {
	line := lastLine(ansi.Strip(t.result.Tail))
	if strings.HasPrefix(line, "{") { // an event of its stream
		line = ""
	}
	switch {
	case t.out.Fault != nil:
		return message.New("outcome.died-fault", asideOf(t.out.Fault.Says()))
	case t.out.Finished:
		return message.New("outcome.died-empty")
	}
	return message.New("outcome.died-no-result", t.result.HowItEnded(), aside(line))
}

// died follows such a round.
func (t *turn) died() Step {
	how := t.deathCause()
	if t.p.Try.Dead++; t.p.Try.Dead >= t.terms.Spec.MaxUnreachable {
		if t.p.Try.Dead > 1 {
			how = message.New("outcome.died-repeatedly", how, t.p.Try.Dead)
		}
		return t.fail(task.ReasonUnreachable, message.New("outcome.unreachable", t.title(), how))
	}
	t.cutOff()
	return t.again(t.p.Cue, message.New("outcome.restarted", t.title(), how))
}

// cutOff sets the cue after a round that did not reach its end. If the model never
// answered, it has yet to hear the cue that it was given.
func (t *turn) cutOff() {
	if t.out.Active || t.p.Cut && t.p.Cue.Step == "" {
		t.p.Cue = Cue{Step: "resume"}
	}
}

// again gives the agent another round, if its limits allow.
func (t *turn) again(cue Cue, note message.Phrase) Step {
	t.p.Cue = cue
	switch rounds := t.terms.Spec.MaxRounds; {
	case t.overBudget():
		return t.failOnBudget()
	case t.p.Try.Rounds >= rounds:
		return t.fail(task.ReasonRounds, message.New("outcome.rounds", rounds))
	case t.outOfTime():
		return t.timedOut()
	}
	t.note(cmp.Or(cue.Step, "resume"), note)
	return t.goOn(KindAgent)
}
