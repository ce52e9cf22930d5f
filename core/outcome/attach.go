package outcome

import (
	"time"

	"errand/core/message"
	"errand/core/task"
)

// CauseAttach ends a round so that the user can take over.
const CauseAttach = "attach"

// shortestSession is the time within which a CLI that fails is taken never to have opened the session.
const shortestSession = 15 * time.Second

// Takeover is where a run stands with a user who has attached to it.
type Takeover struct {
	Wanted bool `json:"wanted,omitempty"` // their round is the first, once the copy is set up
	// Instead is the kind of round that the run goes on with if nobody turns up; "" if it has none to go on with.
	Instead string `json:"instead,omitempty"`
	// Left is true from when the user leaves until the agent next works, which is when its report holds again.
	Left bool `json:"left,omitempty"`
	Ever bool `json:"ever,omitempty"`
}

// HandOver makes a started run's next round the user's.
func (p *Progress) HandOver() {
	if p.Kind != KindAttach {
		p.Kind, p.Takeover.Instead = KindAttach, p.Kind
	}
}

// makeWay follows a round that was ended for the user.
func (t *turn) makeWay() Step {
	if t.p.Kind == KindAgent {
		t.cutOff()
	}
	t.p.HandOver()
	return t.end(task.Running, "", message.Phrase{})
}

// afterAttach follows the user's round. The agent does not go on by itself with what they took from it.
func (t *turn) afterAttach() Step {
	over := &t.p.Takeover
	over.Wanted, t.p.Try.Elapsed = false, t.p.Try.Elapsed-t.result.Elapsed // the user's time counts against no timeout
	why := message.Sentence(t.result.Error)
	gaveUp := t.result.Cause == "" && !t.result.ExitedWell() && t.result.Elapsed < shortestSession
	if gaveUp {
		why, over.Ever = message.New("steering.ended-at-once", t.title(), t.result.HowItEnded()), true
	}
	if gaveUp || t.result.Cause == CauseSpawn {
		t.note("attach", message.New("steering.not-attached", why))
		if over.Instead != "" {
			return t.goOn(over.Instead)
		}
		return t.asItStood(message.New("steering.not-attached", why))
	}
	over.Instead, over.Left, over.Ever = "", true, true
	if t.result.Cause == CauseInterrupted {
		t.note("attach", message.New("steering.terminal-closed"))
	} else {
		t.note("attach", message.New("steering.left"))
	}
	switch {
	case t.canHear():
		return t.hear(Cue{})
	case t.result.Cause == CauseInterrupted && !t.terms.Given.WasDone: // they may have been in the midst of it
		return t.end(task.Stopped, task.ReasonUser, message.Sentences(message.New("steering.terminal-closed"), message.New("steering.go-on")))
	case t.terms.Spec.Check != "":
		t.p.Claim, t.p.Try.Elapsed = "", 0
		return t.goOn(KindCheck)
	default:
		return t.asItStood(message.New("steering.left"))
	}
}

// asItStood ends a run that nothing has judged since the user took it: it is done only if it was before.
func (t *turn) asItStood(says message.Phrase) Step {
	if t.terms.Given.WasDone {
		return t.end(task.Done, "", says)
	}
	return t.end(task.Stopped, task.ReasonUser, message.Sentences(says, message.New("steering.go-on")))
}
