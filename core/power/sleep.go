package power

import (
	"time"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

const (
	// NetworkPatience is how long after waking agents wait for the network. One with a local model needs none.
	NetworkPatience = 2 * time.Minute
	leastLoss       = time.Minute
	mostLosses      = 200 // a Mac wakes for a moment many times in a night
)

// Loss is a stretch of sleep in which work would have run.
type Loss struct {
	From  task.Time `json:"from"`
	To    task.Time `json:"to"`
	Cause string    `json:"cause,omitempty"` // unplugged, keep-awake-off or too-far; empty if Errand had asked to stay awake
}

// Lost is for a machine that fell asleep with this work, and woke at a time. Sleep with nothing to do loses nothing.
func (w Work) Lost(woke task.Time) (loss Loss, lost bool) {
	loss = Loss{From: woke, To: woke}
	if w.Running {
		loss.From = w.Now
	}
	if w.NextDue != 0 && !w.Settings.Paused && !w.Quitting {
		loss.From = min(loss.From, w.NextDue)
	}
	for p := range w.Prospects() {
		if p.At > w.Now {
			loss.From = min(loss.From, p.At)
		}
	}
	switch {
	case w.Awake():
	case !w.Settings.KeepAwake:
		loss.Cause = "keep-awake-off"
	case w.Supply.OnBattery:
		loss.Cause = "unplugged"
	default:
		loss.Cause = "too-far"
	}
	return loss, loss.To.Sub(loss.From) >= leastLoss
}

// Losses are the latest, oldest first.
type Losses []Loss

// With adds one.
func (l Losses) With(loss Loss) Losses { return append(l[max(len(l)+1-mostLosses, 0):], loss) }

// Between sums up those that ended after one time and up to another, or gives nil. The fix is for the longest.
func (l Losses) Between(since, until task.Time, zone *time.Location) *ops.Slept {
	var slept ops.Slept
	var total time.Duration
	var longest Loss
	for _, loss := range l {
		if loss.To <= since || loss.To > until {
			continue
		}
		if total == 0 {
			slept.From = loss.From
		}
		slept.To, total = loss.To, total+loss.To.Sub(loss.From)
		if loss.To-loss.From > longest.To-longest.From {
			longest = loss
		}
	}
	if total == 0 {
		return nil
	}
	slept.Seconds = int(total.Seconds())
	slept.Remark = ops.Remarks(message.New("power.slept", span(total), moment(slept.From, zone), moment(slept.To, zone)))
	slept.Fix = ops.Remarks(advice(longest.Cause))
	return &slept
}

func advice(cause string) message.Phrase {
	switch cause {
	case "keep-awake-off":
		return message.New("power.fix-keep-awake")
	case "unplugged":
		return message.New("power.was-unplugged")
	case "too-far":
		return message.New("power.was-too-far")
	}
	return message.New("power.was-closed")
}

func span(d time.Duration) message.Phrase {
	minutes := int(d.Round(time.Minute).Minutes())
	if minutes < 60 {
		return message.New("power.minutes", minutes)
	}
	return message.New("power.hours", minutes/60, minutes%60)
}
