package queue

import (
	"cmp"
	"slices"
	"time"

	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// Conditions is all that decides a start, beside the runs themselves.
type Conditions struct {
	Settings     *settings.Settings
	Now          task.Time
	Zone         *time.Location
	Quitting     bool
	NoRoom       bool   // on the disk
	DefaultAgent string // empty until the environment is known
	Agents       map[string]Agent
	Accounts     map[int64]string // of the waiting runs whose agent has a SignOut
	OverBudget   bool
	NoShareLeft  bool      // what remains of the day's budget is set aside
	Tomorrow     task.Time // when the next day's begins
	QueueHeld    bool      // for a moment, while many tasks are changed
	BatteryLow   bool
	NetworkBy    task.Time // until when agents wait for the network, after the machine has woken
}

// Admission is what stands between waiting runs and a start, at one instant. The dispatcher
// and the queue's preview both ask it, so the reason shown is the reason that applies.
type Admission struct {
	Conditions
	runs       *Runs
	queueOpens task.Time
	slotsUsed  int
	folders    map[string]int64 // and the run that holds each
	started    map[int64][]*Run // by task
}

// Under gives the admission as it stands under some conditions.
func (r *Runs) Under(c Conditions) *Admission {
	a := &Admission{Conditions: c, runs: r, folders: map[string]int64{}, started: map[int64][]*Run{}}
	a.queueOpens = a.whenQueueOpens()
	for _, run := range r.active {
		if IsStarted(run) {
			a.Occupy(run)
		}
	}
	return a
}

func (a *Admission) whenQueueOpens() task.Time {
	return task.At(a.Settings.QueueOpens(a.Now.Std().In(a.Zone)))
}

// Occupy counts a started run. One that waits keeps its folder and gives up its slot.
func (a *Admission) Occupy(run *Run) {
	a.started[run.Task] = append(a.started[run.Task], run)
	if run.Folder != "" {
		a.folders[run.Folder] = run.ID
	}
	if IsRunning(run) && needsSlot(run) {
		a.slotsUsed++
	}
}

// Wait is why a run may not start. An empty Why means that the run has its own.
type Wait struct {
	Reason task.Reason
	Until  task.Time
	Why    message.Code
}

// WaitOf gives the zero value if a pending run may start now.
func (a *Admission) WaitOf(run *Run) Wait {
	switch {
	case run.WaitUntil > a.Now || run.Reason == task.ReasonAfter:
		return Wait{Reason: run.Reason, Until: run.WaitUntil}
	case a.Quitting:
		return Wait{task.ReasonHeld, 0, "queue.quitting"}
	case a.NoRoom:
		return Wait{task.ReasonHeld, 0, "queue.no-room"}
	case run.TaskHeld && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "queue.task-held"}
	case a.Settings.Paused && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "queue.all-paused"}
	case !a.Settings.Dispatch && (FromQueue(run) || run.Trigger == task.ByCatchUp && !IsStarted(run)):
		return Wait{task.ReasonHeld, 0, "queue.dispatch-off"}
	case a.queueOpens != 0 && FromQueue(run):
		return Wait{task.ReasonHeld, a.queueOpens, "queue.outside-hours"}
	}
	if run.IsAgent {
		if w := a.agentWait(run); w.Reason != "" {
			return w
		}
	}
	if a.FolderTaken(run) {
		return Wait{task.ReasonFolder, 0, "queue.folder-taken"}
	}
	clashes := func(other *Run) bool { return run.Lane == 0 || other.Lane == 0 || run.Item == other.Item }
	if !IsStarted(run) && slices.ContainsFunc(a.started[run.Task], clashes) {
		return Wait{task.ReasonSlot, 0, "queue.own-run"}
	}
	if needsSlot(run) && a.slotsUsed >= a.Settings.MaxConcurrent {
		return Wait{task.ReasonSlot, 0, "queue.no-slot"}
	}
	return Wait{}
}

// FolderTaken is true while another run has the folder that this one needs to itself.
func (a *Admission) FolderTaken(run *Run) bool {
	holder, taken := a.folders[run.Folder]
	return taken && holder != run.ID
}

func (a *Admission) agentWait(run *Run) Wait {
	if a.DefaultAgent == "" {
		return Wait{task.ReasonHeld, 0, "queue.reading-environment"}
	}
	if a.OverBudget {
		return Wait{task.ReasonBudget, a.Tomorrow, "queue.budget-spent"}
	}
	if a.NoShareLeft {
		return Wait{task.ReasonBudget, 0, "queue.budget-set-aside"}
	}
	if a.NetworkBy > a.Now && (!ByHand(run) || IsStarted(run)) {
		return Wait{task.ReasonOffline, a.NetworkBy, "queue.just-woken"}
	}
	if ByHand(run) {
		return Wait{}
	}
	agent := a.Agents[cmp.Or(run.Agent, a.DefaultAgent)]
	// A run with a free fallback starts: its first round meets the limit, and moves it over.
	movesOver := agent.Reason == task.ReasonLimit && run.Fallback != "" && run.Fallback != run.Agent && a.Agents[run.Fallback].Until <= a.Now
	_, signedOut := agent.SignOuts[a.Accounts[run.ID]]
	switch {
	case signedOut && a.Accounts[run.ID] != "":
		return Wait{task.ReasonHeld, 0, "queue.agent-signed-out"}
	case a.BatteryLow && FromQueue(run):
		return Wait{task.ReasonHeld, 0, "queue.battery-low"}
	case agent.Until > a.Now && agent.Reason == task.ReasonOffline:
		return Wait{agent.Reason, agent.Until, "queue.agent-offline"}
	case agent.Until > a.Now && !movesOver:
		return Wait{agent.Reason, agent.Until, "queue.agent-limited"}
	case FromQueue(run) && !movesOver:
		for _, quota := range agent.Quotas {
			if a.keeps(quota) {
				return Wait{task.ReasonHeld, quota.ResetsAt, "queue.quota-kept"}
			}
		}
	}
	return Wait{}
}

// keeps is true if the rest of a quota is kept for the user.
func (a *Admission) keeps(quota task.Quota) bool {
	return quota.ResetsAt > a.Now && quota.Used*100 > float64(a.Settings.QuotaLimit)
}

// HoldsSomeAgent is true while one is signed out, limited, offline or short of quota.
func (a *Admission) HoldsSomeAgent() bool {
	for _, agent := range a.Agents {
		if len(agent.SignOuts) > 0 || agent.Until > a.Now || slices.ContainsFunc(agent.Quotas, a.keeps) {
			return true
		}
	}
	return false
}
