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
	case t.exitedWell() && out.TooLong:
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-too-long"))
	case t.exitedWell():
		t.p.Gate = string(out.Text)
		t.note("gate", message.New("outcome.gate-open"))
		return t.goOn(workKind(t.terms.Spec))
	case len(out.Denials) > 0:
		t.run.Denials = out.Denials
		advice := message.New("outcome.gate-move-script")
		if allow := out.Denials[0].Allow; allow != "" {
			advice = message.New("outcome.gate-allow-or", quote(allow), advice)
		}
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-refused",
			asideOf(out.Denials[0].Says()), advice))
	case t.result.Cause == "" && task.Value(t.result.ExitCode) == 1:
		return t.end(task.Skipped, task.ReasonGate, message.New("outcome.gate-closed"))
	default:
		return t.end(task.Failed, task.ReasonGate, message.New("outcome.gate-broken",
			t.result.HowItEnded(), aside(lastLine(t.result.Tail))))
	}
}
