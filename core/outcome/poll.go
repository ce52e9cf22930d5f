package outcome

import (
	"encoding/json"

	"errand/core/item"
	"errand/core/message"
)

// KindPoll is the round of an each line. It belongs to no run.
const KindPoll = "poll"

// CauseTooLong is why the watcher ends a poll that prints more than is read.
const CauseTooLong = "too-long"

// Polled is what an each line gave: items or a failure. What a failing line printed may be cut short, so none of it counts.
type Polled struct {
	Items   []item.Item
	Failure message.Phrase
	Output  string // its end, after a failure
	CutOff  bool   // through no fault of the line, so it may simply run again
}

// AfterPoll judges the round of an each line.
func AfterPoll(r Result) Polled {
	var out WatchedLine
	_ = json.Unmarshal(r.Watch, &out) // absent if the line never started
	failed := Polled{Output: r.Tail, CutOff: r.Cause == CauseInterrupted}
	switch {
	case out.TooLong:
		failed.Failure = message.New("item.output-too-long", item.MaxOutputBytes>>20)
	case r.ExitedWell():
		items, err := item.List(out.Text)
		if err == nil {
			return Polled{Items: items}
		}
		failed.Failure = message.Of(err)
	case len(out.Denials) > 0:
		failed.Failure = message.New("item.poll-refused", asideOf(out.Denials[0].Says()), gateAdvice(out.Denials[0]))
	case failed.CutOff:
		failed.Failure = message.New("item.poll-cut-off")
	case r.Cause == "" && r.ExitCode != nil && *r.ExitCode == 1 && r.Tail == "":
		return Polled{} // as grep says that it found nothing
	default:
		failed.Failure = message.New("item.poll-failed", r.HowItEnded(), aside(lastLine(r.Tail)))
	}
	return failed
}
