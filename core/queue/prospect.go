package queue

import (
	"cmp"
	"iter"
	"slices"

	"errand/core/message"
	"errand/core/task"
)

// Prospect is what time alone will do for a waiting run. Slots and folders play no part:
// other runs have them, and those have prospects of their own.
type Prospect struct {
	Agent string // empty for a command
	// At is when its waits will be over. It is 0 if they never will, or only after its deadline.
	At         task.Time
	Stuck      message.Code // why it waits for the user, if it does
	OverBudget bool         // it has to wait for the next day's budget
	LimitEnds  task.Time    // when the usage limit that it has to wait for ends
}

// likeness is all that sets one queued run's prospect apart from another's.
type likeness struct {
	isAgent, taskHeld        bool
	agent, fallback, account string
}

// Prospects visits those of the waiting runs, but only one for queued runs that are alike.
func (g *Gates) Prospects() iter.Seq[Prospect] {
	return func(yield func(Prospect) bool) {
		for _, run := range g.runs.active {
			if run.State == task.Pending && run.Reason != task.ReasonAfter && !yield(g.prospect(run)) {
				return
			}
		}
		var seen []likeness
		for _, run := range g.runs.queued {
			like := likeness{run.IsAgent, run.TaskHeld, run.Agent, run.Fallback, g.Accounts[run.ID]}
			if slices.Contains(seen, like) {
				continue
			}
			seen = append(seen, like)
			if !yield(g.prospect(run)) || !run.TaskHeld && (g.Settings.Paused || !g.Settings.Dispatch) { // then all wait for the same
				return
			}
		}
	}
}

// prospect asks the gates again at the end of each wait, as one may hide another.
func (g *Gates) prospect(run *Run) (p Prospect) {
	if run.IsAgent {
		p.Agent = cmp.Or(run.Agent, g.DefaultAgent)
	}
	later := Gates{Conditions: g.Conditions, queueOpens: g.queueOpens}
	later.NoShareLeft = false // running agents have the shares
	for {
		w := later.WaitOf(run)
		switch {
		case w.Reason == "":
			if run.Deadline == 0 || run.Deadline > later.Now {
				p.At = later.Now
			}
			return p
		case w.Until == 0:
			p.Stuck = w.Why
			return p
		case w.Reason == task.ReasonBudget:
			p.OverBudget, later.OverBudget = true, false
		case w.Reason == task.ReasonLimit || w.Why == "queue.quota-kept":
			p.LimitEnds = w.Until
		}
		later.Now = max(w.Until, later.Now+1)
		later.OverBudget = later.OverBudget && later.Now < later.Tomorrow
		later.queueOpens = later.whenQueueOpens()
	}
}
