package queue

import (
	"cmp"
	"iter"
	"slices"

	"errand/core/message"
	"errand/core/task"
)

// Prospect is what time alone will do for a waiting run. Slots and folders play no part, as other runs
// have them and those have prospects of their own, unless a paused task's run has the folder.
type Prospect struct {
	Agent string // empty for a command
	// At is when its waits will be over. It is 0 if they never will, or only after its deadline.
	At         task.Time
	Stuck      message.Code // why it waits for the user, if it does
	OverBudget bool         // it has to wait for the next day's budget
	Offline    bool         // its agent could not reach its service
	LimitEnds  task.Time    // when the usage limit that it has to wait for ends
}

// likeness is all that sets one queued run's prospect apart from another's.
type likeness struct {
	isAgent, taskHeld, behindHeld bool
	agent, fallback, account      string
}

// Prospects visits those of the waiting runs, but only one for queued runs that are alike.
func (a *Admission) Prospects() iter.Seq[Prospect] {
	return func(yield func(Prospect) bool) {
		for _, run := range a.runs.active {
			if run.State == task.Pending && run.Reason != task.ReasonAfter && !yield(a.prospect(run)) {
				return
			}
		}
		var seen []likeness
		for _, run := range a.runs.queued {
			like := likeness{run.IsAgent, run.TaskHeld, a.behindHeld(run), run.Agent, run.Fallback, a.Accounts[run.ID]}
			if slices.Contains(seen, like) {
				continue
			}
			seen = append(seen, like)
			if !yield(a.prospect(run)) || !run.TaskHeld && (a.Settings.Paused || !a.Settings.Dispatch) { // then all wait for the same
				return
			}
		}
	}
}

// ProspectOf is for a run that is yet to be made. It signs in as account.
func (a *Admission) ProspectOf(run Run, account string) Prospect {
	with := *a
	with.Accounts = map[int64]string{run.ID: account}
	return with.prospect(&run)
}

// behindHeld is true if a run needs the folder of one that waits until its task is resumed.
func (a *Admission) behindHeld(run *Run) bool {
	if !a.FolderTaken(run) {
		return false
	}
	holder := a.runs.Get(a.folders[run.Folder])
	return holder != nil && holder.TaskHeld && !IsRunning(holder) && !ByHand(holder)
}

// prospect asks the admission again at the end of each wait, as one may hide another.
func (a *Admission) prospect(run *Run) (p Prospect) {
	if run.IsAgent {
		p.Agent = cmp.Or(run.Agent, a.DefaultAgent)
	}
	later := Admission{Conditions: a.Conditions, queueOpens: a.queueOpens}
	later.NoShareLeft = false // running agents have the shares
	for {
		w := later.WaitOf(run)
		switch {
		case w.Reason == "" && a.behindHeld(run):
			p.Stuck = "queue.folder-taken"
			return p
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
		case w.Reason == task.ReasonOffline && w.Why != "queue.just-woken":
			p.Offline = true
		case w.Reason == task.ReasonLimit || w.Why == "queue.quota-kept":
			p.LimitEnds = w.Until
		}
		later.Now = max(w.Until, later.Now+1)
		later.OverBudget = later.OverBudget && later.Now < later.Tomorrow
		later.queueOpens = later.whenQueueOpens()
	}
}
