package outcome

import (
	"slices"

	"errand/core/message"
	"errand/core/task"
)

// Unprepared ends a run whose folder could not be made ready: for a cause, as a supervisor
// names it, or with an error. Another attempt would meet the same.
func Unprepared(terms Terms, run *task.Run, p *Progress, cause string, err error) Step {
	t := &turn{terms: terms, run: run, p: p}
	run.Rounds = p.Rounds
	switch {
	case err != nil:
		return t.end(task.Failed, task.ReasonCopy, message.New("outcome.no-copy", withoutStop(task.Brief(message.Of(err), 1000))))
	case cause == CauseTimeout:
		return t.end(task.Failed, task.ReasonTimeout, message.New("outcome.preparation-timeout", task.Value(terms.Spec.Timeout)))
	}
	return t.end(task.Stopped, task.Reason(cause), StopMessage(task.Reason(cause)))
}

// AddCopy adds to a step what is new about the run's copy. lost says which of an ended run's
// work its branch lacks, and then that run has not succeeded.
func AddCopy(step *Step, p *Progress, notes []message.Phrase, lost message.Phrase, now task.Time) {
	step.Events = append(p.noteOnce(notes, now), step.Events...)
	switch {
	case lost.IsZero() || step.State.Live():
	case step.State == task.Failed || step.State == task.Stopped:
		step.Phrase = message.Sentences(step.Phrase, lost)
	default:
		step.State, step.Reason, step.Phrase = task.Failed, task.ReasonCopy, lost
	}
}

func (t *turn) afterSetup() Step {
	if t.result.ExitedWell() {
		t.p.IsSetUp = true
		t.note("note", message.New("outcome.setup-ran", aside(t.terms.Spec.Setup)))
		return t.goOn(workKind(t.terms.Spec))
	} else if t.result.Cause == CauseTimeout {
		return t.end(task.Failed, task.ReasonTimeout, message.New("outcome.setup-timeout", task.Value(t.terms.Spec.Timeout)))
	}
	t.addDenials(t.out.Denials)
	var rights message.Phrase
	if spec := t.terms.Spec; spec.IsAgent() && spec.Access != task.Full && !task.Value(spec.Network) && !t.terms.OwnCode {
		rights = message.New("outcome.setup-no-network")
	}
	return t.end(task.Failed, task.ReasonSetup, message.Sentences(message.New("outcome.setup-failed", t.result.HowItEnded(), aside(lastLine(t.result.Tail))), rights))
}

// setupHint follows a failure that what a plain copy lacks may have caused.
func (t *turn) setupHint(reason task.Reason) message.Phrase {
	if len(t.terms.Unmoved) == 0 || t.terms.Spec.Setup != "" || !slices.Contains([]task.Reason{task.ReasonCheck, task.ReasonBlocked, task.ReasonExit}, reason) {
		return message.Phrase{}
	}
	lacks := t.terms.Unmoved[0]
	for _, lack := range t.terms.Unmoved[1:] {
		lacks = message.New("outcome.and", lacks, lack)
	}
	return message.New("outcome.setup-hint", lacks)
}
