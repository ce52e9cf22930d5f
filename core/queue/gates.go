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

// Gates is what stands between waiting runs and a start, at one instant. The dispatcher
// and the queue's preview both ask it, so the reason shown is the reason that applies.
type Gates struct {
	Conditions
	runs       *Runs
	queueOpens task.Time
	slotsUsed  int
	folders    map[string]int64 // and the run that holds each
	started    map[int64][]*Run // by task
}

// Under gives the gates as they stand under some conditions.
func (r *Runs) Under(c Conditions) *Gates {
	g := &Gates{Conditions: c, runs: r, folders: map[string]int64{}, started: map[int64][]*Run{}}
	g.queueOpens = g.whenQueueOpens()
	for _, run := range r.active {
		if IsStarted(run) {
			g.Occupy(run)
		}
	}
	return g
}

func (g *Gates) whenQueueOpens() task.Time {
	return task.At(g.Settings.QueueOpens(g.Now.Std().In(g.Zone)))
}

// Occupy counts a started run. One that waits keeps its folder and gives up its slot.
func (g *Gates) Occupy(run *Run) {
	g.started[run.Task] = append(g.started[run.Task], run)
	if run.Folder != "" {
		g.folders[run.Folder] = run.ID
	}
	if IsRunning(run) && needsSlot(run) {
		g.slotsUsed++
	}
}

// Wait is why a run may not start. An empty Why means that the run has its own.
type Wait struct {
	Reason task.Reason
	Until  task.Time
	Why    message.Code
}

// WaitOf gives the zero value if a pending run may start now.
func (g *Gates) WaitOf(run *Run) Wait {
	switch {
	case run.WaitUntil > g.Now || run.Reason == task.ReasonAfter:
		return Wait{Reason: run.Reason, Until: run.WaitUntil}
	case g.Quitting:
		return Wait{task.ReasonHeld, 0, "queue.quitting"}
	case g.NoRoom:
		return Wait{task.ReasonHeld, 0, "queue.no-room"}
	case run.TaskHeld && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "queue.task-held"}
	case g.Settings.Paused && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "queue.all-paused"}
	case !g.Settings.Dispatch && (FromQueue(run) || run.Trigger == task.ByCatchUp && !IsStarted(run)):
		return Wait{task.ReasonHeld, 0, "queue.dispatch-off"}
	case g.queueOpens != 0 && FromQueue(run):
		return Wait{task.ReasonHeld, g.queueOpens, "queue.outside-hours"}
	}
	if run.IsAgent {
		if w := g.agentWait(run); w.Reason != "" {
			return w
		}
	}
	if g.FolderTaken(run) {
		return Wait{task.ReasonFolder, 0, "queue.folder-taken"}
	}
	clashes := func(other *Run) bool { return run.Lane == 0 || other.Lane == 0 || run.Item == other.Item }
	if !IsStarted(run) && slices.ContainsFunc(g.started[run.Task], clashes) {
		return Wait{task.ReasonSlot, 0, "queue.own-run"}
	}
	if needsSlot(run) && g.slotsUsed >= g.Settings.MaxConcurrent {
		return Wait{task.ReasonSlot, 0, "queue.no-slot"}
	}
	return Wait{}
}

// FolderTaken is true while another run has the folder that this one needs to itself.
func (g *Gates) FolderTaken(run *Run) bool {
	holder, taken := g.folders[run.Folder]
	return taken && holder != run.ID
}

func (g *Gates) agentWait(run *Run) Wait {
	if g.DefaultAgent == "" {
		return Wait{task.ReasonHeld, 0, "queue.reading-environment"}
	}
	if g.OverBudget {
		return Wait{task.ReasonBudget, g.Tomorrow, "queue.budget-spent"}
	}
	if g.NoShareLeft {
		return Wait{task.ReasonBudget, 0, "queue.budget-set-aside"}
	}
	if g.NetworkBy > g.Now && (!ByHand(run) || IsStarted(run)) {
		return Wait{task.ReasonOffline, g.NetworkBy, "queue.just-woken"}
	}
	if ByHand(run) {
		return Wait{}
	}
	agent := g.Agents[cmp.Or(run.Agent, g.DefaultAgent)]
	// A run with a free fallback starts: its first round meets the limit, and moves it over.
	movesOver := agent.Reason == task.ReasonLimit && run.Fallback != "" && run.Fallback != run.Agent && g.Agents[run.Fallback].Until <= g.Now
	_, signedOut := agent.SignOuts[g.Accounts[run.ID]]
	switch {
	case signedOut && g.Accounts[run.ID] != "":
		return Wait{task.ReasonHeld, 0, "queue.agent-signed-out"}
	case g.BatteryLow && FromQueue(run):
		return Wait{task.ReasonHeld, 0, "queue.battery-low"}
	case agent.Until > g.Now && agent.Reason == task.ReasonOffline:
		return Wait{agent.Reason, agent.Until, "queue.agent-offline"}
	case agent.Until > g.Now && !movesOver:
		return Wait{agent.Reason, agent.Until, "queue.agent-limited"}
	case FromQueue(run) && !movesOver:
		for _, quota := range agent.Quotas {
			if g.keeps(quota) {
				return Wait{task.ReasonHeld, quota.ResetsAt, "queue.quota-kept"}
			}
		}
	}
	return Wait{}
}

// keeps is true if the rest of a quota is kept for the user.
func (g *Gates) keeps(quota task.Quota) bool {
	return quota.ResetsAt > g.Now && quota.Used*100 > float64(g.Settings.QuotaLimit)
}

// HoldsSomeAgent is true while one is signed out, limited, offline or short of quota.
func (g *Gates) HoldsSomeAgent() bool {
	for _, agent := range g.Agents {
		if len(agent.SignOuts) > 0 || agent.Until > g.Now || slices.ContainsFunc(agent.Quotas, g.keeps) {
			return true
		}
	}
	return false
}
