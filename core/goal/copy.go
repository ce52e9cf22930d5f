package goal

import (
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/supervisor"
	"errand/core/task"
)

// Unprepared ends a run whose folder could not be made ready: for a cause, as a supervisor
// names it, or with an error. Another attempt would meet the same.
func Unprepared(job Job, run *task.Run, p *Progress, cause string, err error) Step {
	t := &turn{job: job, run: run, p: p}
	run.Rounds = p.Rounds
	switch {
	case err != nil:
		return t.end(task.Failed, task.ReasonCopy, "The run's copy could not be made: %s.", strings.TrimSuffix(task.Shorten(err.Error(), 1000), "."))
	case cause == supervisor.CauseTimeout:
		return t.end(task.Failed, task.ReasonTimeout, "Its folder was still being prepared after %s; raise timeout.", task.Value(job.Spec.Timeout))
	}
	return t.end(task.Stopped, task.Reason(cause), "%s", StopMessage(task.Reason(cause)))
}

// AddCopy adds to a step what is new about the run's copy. lost says which of an ended run's
// work its branch lacks, and then that run has not succeeded.
func AddCopy(step *Step, p *Progress, notes []message.Phrase, loss message.Phrase, now task.Time) {
	lost := loss.String()
	var events []task.Event
	for _, phrase := range notes {
		note := phrase.String()
		if !slices.Contains(p.Notes, note) {
			p.Notes = append(slices.Clip(p.Notes), note)
			events = append(events, task.Event{At: now, Kind: "step", Step: "note", Text: note, Phrase: phrase})
		}
	}
	step.Events = append(events, step.Events...)
	switch {
	case lost == "" || step.State.Live():
	case step.State == task.Failed || step.State == task.Stopped:
		step.Message += " " + lost
	default:
		step.State, step.Reason, step.Message = task.Failed, task.ReasonCopy, lost
	}
}

func (t *turn) afterSetup() Step {
	if t.exitedWell() {
		t.p.IsSetUp = true
		t.note("note", "Ran the setup line%s.", aside(t.job.Spec.Setup))
		return t.next(workKind(t.job))
	} else if t.result.Cause == supervisor.CauseTimeout {
		return t.end(task.Failed, task.ReasonTimeout, "The setup line was still running after %s; see its output, or raise timeout.", task.Value(t.job.Spec.Timeout))
	}
	t.addDenials(t.out.Denials)
	var rights string
	if spec := t.job.Spec; spec.IsAgent() && spec.Access != task.Full && !task.Value(spec.Network) && !t.job.OwnCode {
		rights = " It had no network, because an agent wrote this code."
	}
	return t.end(task.Failed, task.ReasonSetup, "The setup line %s%s; see its output.%s", t.howItEnded(), aside(lastLine(t.result.Tail)), rights)
}

// setupHint follows a failure that what a plain copy lacks may have caused.
func (t *turn) setupHint(reason task.Reason) string {
	if len(t.job.Unmoved) == 0 || t.job.Spec.Setup != "" || !slices.Contains([]task.Reason{task.ReasonCheck, task.ReasonBlocked, task.ReasonExit}, reason) {
		return ""
	}
	var lacks []string
	for _, lack := range t.job.Unmoved {
		lacks = append(lacks, lack.String())
	}
	return " The run's copy lacks " + strings.Join(lacks, " and ") + "; give the task a setup line that makes that."
}
