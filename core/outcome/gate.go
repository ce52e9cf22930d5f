package outcome

import (
	"encoding/json"

	"errand/core/message"
	"errand/core/task"
)

func (t *turn) afterGate() Step {
	var out WatchedLine
	_ = json.Unmarshal(t.result.Watch, &out) // absent if the gate never started
	switch {
	case t.result.ExitedWell() && out.TooLong:
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-too-long"))
	case t.result.ExitedWell():
		t.p.Gate = string(out.Text)
		t.note("gate", message.New("outcome.gate-open"))
		return t.goOn(workKind(t.terms.Spec))
	case len(out.Denials) > 0:
		t.run.Denials = out.Denials
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-refused",
			asideOf(out.Denials[0].Says()), gateAdvice(out.Denials[0])))
	case t.result.Cause == "" && task.Value(t.result.ExitCode) == 1:
		return t.end(task.Skipped, task.ReasonGate, message.New("outcome.gate-closed"))
	default:
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-broken",
			t.result.HowItEnded(), aside(lastLine(t.result.Tail))))
	}
}

// gateAdvice says how a confined only-if or each line can get what it was refused.
func gateAdvice(denial task.Denial) message.Phrase {
	advice := message.New("outcome.gate-move-script")
	if denial.Allow != "" {
		return message.New("outcome.gate-allow-or", quote(denial.Allow), advice)
	}
	return advice
}
