// Package chain decides what becomes of a task that follows others, by its after field. It does no I/O.
package chain

import (
	"errand/core/message"
	"errand/core/queue"
	"errand/core/task"
)

// Follower is a task at the moment that one which it follows has ended a run.
type Follower struct {
	Archived, Scheduled bool
	Waiting             *queue.Run // its run that has not started, if it has one
	Skipped             bool       // the same ending has reached it already, by another path
}

// Step is what to do with a follower.
type Step int

// The steps.
const (
	Leave      Step = iota
	Enqueue         // give it a run, and review that
	Reconsider      // review its waiting run
	Skip            // end its waiting run, or record one that never was
)

// AwaitsEarlier is true for a run that is held back by those that its task follows.
func AwaitsEarlier(run *queue.Run) bool { return run.Reason == task.ReasonAfter }

// IsComing is true for a run whose result can be expected, and will outdate the last one.
func IsComing(run *queue.Run) bool {
	return queue.IsRunning(run) || !AwaitsEarlier(run) && !run.TaskHeld
}

// Next decides what the end of an earlier task's run means for a follower.
func Next(f Follower, ended *task.Run) Step {
	waiting := f.Waiting
	switch {
	case f.Archived || waiting == nil && (f.Scheduled || ended.Reason == task.ReasonGate || ended.Trigger == task.BySendBack):
		return Leave
	case ended.Succeeded() && waiting == nil:
		return Enqueue
	case ended.Succeeded(), ended.State == task.Skipped && f.Scheduled:
		return Reconsider
	case waiting == nil && f.Skipped:
		return Leave
	case waiting != nil && (queue.ByHand(waiting) || waiting.Trigger == task.ByQueue):
		return Leave // the user asked for this run
	case waiting != nil && !AwaitsEarlier(waiting) && ended.State == task.Skipped:
		return Leave // its success stands, and it waits only for its turn
	}
	return Skip
}

// WhySkipped goes with the step Skip.
func WhySkipped(earlier string, ended task.State) message.Phrase {
	return message.New("chain.earlier-"+string(ended), earlier)
}

// Earlier is how a task stands that another follows.
type Earlier struct {
	Name    string
	Deleted bool
	Fresh   bool // it has a success that the follower has not used
	Busy    bool // it has a run that has not ended
	Coming  bool // and one that IsComing
}

// Review lets a waiting run go once every earlier task has a success that it has not used,
// and skips it once one can no longer be expected. why says nothing for a run that may go.
func Review(scheduled bool, all []Earlier) (why message.Phrase, skip bool) {
	var awaited []string
	for _, earlier := range all {
		switch {
		case earlier.Deleted:
			return message.New("chain.earlier-deleted", earlier.Name), true
		case scheduled && !earlier.Fresh && !earlier.Busy:
			return message.New("chain.no-new-success", earlier.Name), true
		case !earlier.Fresh, scheduled && earlier.Busy, len(all) > 1 && earlier.Coming:
			awaited = append(awaited, earlier.Name)
		}
	}
	if len(awaited) == 0 {
		return message.Phrase{}, false
	}
	return message.New("chain.awaits", allOf(awaited)), false
}

// allOf splits in halves, so that a long list does not nest deeply.
func allOf(names []string) message.Phrase {
	if len(names) == 1 {
		return message.Plain(names[0])
	}
	return message.New("chain.and", allOf(names[:len(names)/2]), allOf(names[len(names)/2:]))
}
