package queue

import (
	"cmp"
	"time"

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
	OverBudget   bool
	NoShareLeft  bool      // what remains of the day's budget is set aside
	Tomorrow     task.Time // when the next day's begins
}

// Agent is what all of one agent's runs share.
type Agent struct {
	Reason     task.Reason  `json:"reason,omitempty"`
	Until      task.Time    `json:"until,omitempty"`
	Quotas     []task.Quota `json:"quotas,omitempty"`
	ToldOfAuth task.Time    `json:"toldOfAuth,omitempty"`
}

// Gates is what stands between waiting runs and a start, at one instant. The dispatcher
// and the queue's preview both ask it, so the reason shown is the reason that applies.
type Gates struct {
	Conditions
	runs       *Runs
	queueOpens task.Time
	slotsUsed  int
	folders    map[string]int64 // and the run that holds each
}

// Under gives the gates as they stand under some conditions.
func (r *Runs) Under(c Conditions) *Gates {
	g := &Gates{Conditions: c, runs: r, folders: map[string]int64{}}
	g.queueOpens = task.At(c.Settings.QueueOpens(c.Now.Std().In(c.Zone)))
	for _, run := range r.active {
		if IsStarted(run) {
			g.Occupy(run)
		}
	}
	return g
}

// Occupy counts a started run. One that waits keeps its folder and gives up its slot.
func (g *Gates) Occupy(run *Run) {
	if run.Folder != "" {
		g.folders[run.Folder] = run.ID
	}
	if IsRunning(run) && needsSlot(run) {
		g.slotsUsed++
	}
}

// Wait is why a run may not start. An empty Message means that the run has its own.
type Wait struct {
	Reason  task.Reason
	Until   task.Time
	Message string
}

// WaitOf gives the zero value if a pending run may start now.
func (g *Gates) WaitOf(run *Run) Wait {
	switch {
	case run.WaitUntil > g.Now || run.Reason == task.ReasonAfter:
		return Wait{Reason: run.Reason, Until: run.WaitUntil}
	case g.Quitting:
		return Wait{task.ReasonHeld, 0, "Errand is quitting; this runs after its next start."}
	case g.NoRoom:
		return Wait{task.ReasonHeld, 0, "Errand's disk is full, or cannot be written to; this starts when there is room."}
	case run.TaskHeld && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "Its task is paused or needs approval; resume or approve it."}
	case g.Settings.Paused && !ByHand(run):
		return Wait{task.ReasonHeld, 0, "Everything is paused; resume, or run this by hand."}
	case !g.Settings.Dispatch && (FromQueue(run) || run.Trigger == task.ByCatchUp && !IsStarted(run)):
		return Wait{task.ReasonHeld, 0, "Dispatch is off; switch it on, or run this by hand."}
	case g.queueOpens != 0 && FromQueue(run):
		return Wait{task.ReasonHeld, g.queueOpens, "It is outside the queue hours; wait, or run this by hand."}
	}
	if run.IsAgent {
		if w := g.agentWait(run); w.Reason != "" {
			return w
		}
	}
	if holder, taken := g.folders[run.Folder]; taken && holder != run.ID {
		return Wait{task.ReasonFolder, 0, "Another agent is working in the same folder; a worktree would let both run."}
	}
	if !IsStarted(run) && g.runs.Oldest(run.Task, IsStarted) != nil {
		return Wait{task.ReasonSlot, 0, "It starts when this task's present run has ended."}
	}
	if needsSlot(run) && g.slotsUsed >= g.Settings.MaxConcurrent {
		return Wait{task.ReasonSlot, 0, "Every slot is in use; it starts when one is free."}
	}
	return Wait{}
}

func (g *Gates) agentWait(run *Run) Wait {
	if g.DefaultAgent == "" {
		return Wait{task.ReasonHeld, 0, "Errand is reading the login shell's environment."}
	}
	if g.OverBudget {
		return Wait{task.ReasonBudget, g.Tomorrow, "The daily budget is spent; wait for the next day, or raise daily-budget."}
	}
	if g.NoShareLeft {
		return Wait{task.ReasonBudget, 0, "The rest of the daily budget is set aside for the running agents; wait for them, or raise daily-budget."}
	}
	if ByHand(run) {
		return Wait{}
	}
	agent := g.Agents[cmp.Or(run.Agent, g.DefaultAgent)]
	// A run with a free fallback starts: its first round meets the limit, and moves it over.
	movesOver := agent.Reason == task.ReasonLimit && run.Fallback != "" && run.Fallback != run.Agent && g.Agents[run.Fallback].Until <= g.Now
	switch {
	case agent.Until > g.Now && agent.Reason == task.ReasonOffline:
		return Wait{agent.Reason, agent.Until, "Its agent cannot reach its service; it starts when that is back."}
	case agent.Until > g.Now && !movesOver:
		return Wait{agent.Reason, agent.Until, "Its agent has reached a usage limit; it starts after the reset."}
	case FromQueue(run) && !movesOver:
		for _, quota := range agent.Quotas {
			if quota.ResetsAt > g.Now && quota.Used*100 > float64(g.Settings.QuotaLimit) {
				return Wait{task.ReasonHeld, quota.ResetsAt, "The rest of its agent's quota is kept for you; wait, raise quota-limit or run this by hand."}
			}
		}
	}
	return Wait{}
}
