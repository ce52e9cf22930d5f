package round

import (
	"encoding/json"

	"errand/core/agent"
	"errand/core/item"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/supervisor"
)

// lineWatcher reads the output of a poll, a gate, a setup or a check.
type lineWatcher struct {
	watchConfig
	removeTraces func()
	output       outcome.GateOutput
	refusals     []sandbox.Refusal
}

func (w *lineWatcher) Line(stderr bool, line []byte) supervisor.Verdict {
	if w.Gate && !stderr {
		w.output.Add(line, outcome.MaxGateBytes)
	} else if w.Poll && !stderr {
		if w.output.Add(line, item.MaxOutputBytes); w.output.TooLong {
			return supervisor.Verdict{End: outcome.CauseTooLong}
		}
	}
	if w.Confined != "" && len(w.refusals) < agent.MaxDenials {
		w.refusals = append(w.refusals, w.Access.Refusals("", agent.Head(string(line), 1000), true)...)
	}
	return supervisor.Verdict{}
}

func (w *lineWatcher) Finish() json.RawMessage {
	w.removeTraces()
	result := outcome.WatchedLine{GateOutput: w.output, Notes: w.Notes}
	for _, r := range sandbox.Narrowest(append(w.refusals, w.Lacked...)) {
		r.Detail = agent.Head(r.Detail, 300)
		result.Denials = append(result.Denials, r.Denial(w.Confined))
	}
	return encode(result)
}
