package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// gates is what stands between waiting runs and a start, at one instant. The dispatcher
// and the queue's preview both ask it, so the reason shown is the reason that applies.
type gates struct {
	*Engine
	s          *settings.Settings
	now        task.Time
	queueOpens task.Time
	slotsUsed  int
	folders    map[string]int64 // and the run that holds each
}

func (e *Engine) gatesAt(now task.Time, zone *time.Location) *gates {
	g := &gates{Engine: e, s: e.Settings(), now: now, folders: map[string]int64{}}
	g.queueOpens = task.At(g.s.QueueOpens(now.Std().In(zone)))
	for _, run := range e.active {
		if isStarted(run) {
			g.occupy(run)
		}
	}
	return g
}

// occupy counts a started run. One that waits keeps its folder and gives up its slot.
func (g *gates) occupy(run *store.Live) {
	if run.Folder != "" {
		g.folders[run.Folder] = run.ID
	}
	if isRunning(run) && needsSlot(run) {
		g.slotsUsed++
	}
}

// wait is why a run may not start. An empty message means that the run has its own.
type wait struct {
	reason  task.Reason
	until   task.Time
	message string
}

// waitOf gives the zero value if a pending run may start now.
func (g *gates) waitOf(run *store.Live) wait {
	switch {
	case run.WaitUntil > g.now || run.Reason == task.ReasonAfter:
		return wait{reason: run.Reason, until: run.WaitUntil}
	case g.quitting:
		return wait{task.ReasonHeld, 0, "Errand is quitting; this runs after its next start."}
	case g.noRoom != "":
		return wait{task.ReasonHeld, 0, "Errand's disk is full, or cannot be written to; this starts when there is room."}
	case run.TaskHeld && !byHand(run):
		return wait{task.ReasonHeld, 0, "Its task is paused or needs approval; resume or approve it."}
	case g.s.Paused && !byHand(run):
		return wait{task.ReasonHeld, 0, "Everything is paused; resume, or run this by hand."}
	case !g.s.Dispatch && (fromQueue(run) || run.Trigger == task.ByCatchUp && !isStarted(run)):
		return wait{task.ReasonHeld, 0, "Dispatch is off; switch it on, or run this by hand."}
	case g.queueOpens != 0 && fromQueue(run):
		return wait{task.ReasonHeld, g.queueOpens, "It is outside the queue hours; wait, or run this by hand."}
	}
	if run.IsAgent {
		if w := g.agentWait(run); w.reason != "" {
			return w
		}
	}
	if holder, taken := g.folders[run.Folder]; taken && holder != run.ID {
		return wait{task.ReasonFolder, 0, "Another agent is working in the same folder; a worktree would let both run."}
	}
	if !isStarted(run) && g.liveOf(run.Task, isStarted) != nil {
		return wait{task.ReasonSlot, 0, "It starts when this task's present run has ended."}
	}
	if needsSlot(run) && g.slotsUsed >= g.s.MaxConcurrent {
		return wait{task.ReasonSlot, 0, "Every slot is in use; it starts when one is free."}
	}
	return wait{}
}

func (g *gates) agentWait(run *store.Live) wait {
	if g.found == "" {
		return wait{task.ReasonHeld, 0, "Errand is reading the login shell's environment."}
	}
	if g.overBudget() {
		return wait{task.ReasonBudget, g.tomorrow, "The daily budget is spent; wait for the next day, or raise daily-budget."}
	}
	if g.noShareLeft() {
		return wait{task.ReasonBudget, 0, "The rest of the daily budget is set aside for the running agents; wait for them, or raise daily-budget."}
	}
	if byHand(run) {
		return wait{}
	}
	agent := g.agents[cmp.Or(run.Agent, g.found)]
	// A run with a free fallback starts: its first round meets the limit, and moves it over.
	movesOver := agent.Reason == task.ReasonLimit && run.Fallback != "" && run.Fallback != run.Agent && g.agents[run.Fallback].Until <= g.now
	switch {
	case agent.Until > g.now && agent.Reason == task.ReasonOffline:
		return wait{agent.Reason, agent.Until, "Its agent cannot reach its service; it starts when that is back."}
	case agent.Until > g.now && !movesOver:
		return wait{agent.Reason, agent.Until, "Its agent has reached a usage limit; it starts after the reset."}
	case fromQueue(run) && !movesOver:
		for _, quota := range agent.Quotas {
			if quota.ResetsAt > g.now && quota.Used*100 > float64(g.s.QuotaLimit) {
				return wait{task.ReasonHeld, quota.ResetsAt, "The rest of its agent's quota is kept for you; wait, raise quota-limit or run this by hand."}
			}
		}
	}
	return wait{}
}

func (g *gates) score(run *store.Live) ops.Score {
	ease := 6 - run.Difficulty
	if g.s.DifficultyBias == "hard-first" {
		ease = run.Difficulty
	}
	score := ops.Score{
		Priority:   float64(run.Priority+1) / 2 * g.s.PriorityWeight,
		Difficulty: float64(ease) * g.s.DifficultyWeight,
		Age:        min(max(0, g.now.Sub(run.QueuedAt).Hours()), g.s.AgeCapHours) * g.s.AgeWeight,
	}
	score.Total = score.Priority + score.Difficulty + score.Age
	return score
}

// ranked is a waiting run with its place worked out once.
type ranked struct {
	*store.Live
	class int // 0 by hand, 1 scheduled or under way, 2 by score
	score float64
}

func (g *gates) rank(run *store.Live) ranked {
	r := ranked{run, 1, g.score(run).Total}
	if byHand(run) {
		r.class = 0
	} else if fromQueue(run) {
		r.class = 2
	}
	return r
}

// startsBefore orders runs by class, then score, then age.
func startsBefore(a, b ranked) int {
	return cmp.Or(a.class-b.class, cmp.Compare(b.score, a.score), cmp.Compare(a.ID, b.ID))
}

// dispatch starts every run that may start.
func (c *Change) dispatch() error {
	for {
		g := c.gatesAt(c.Now, c.zone)
		ready := g.ready()
		if len(ready) == 0 || !c.hasRoom() {
			break
		}
		for _, run := range ready {
			if c.live(run.ID) != run.Live || g.waitOf(run.Live).reason != "" {
				continue // an earlier start took what it needs
			}
			if err := c.startIfReadable(run.ID); err != nil {
				return err
			}
			if started := c.active[run.ID]; started != nil {
				g.occupy(started)
			}
		}
	}
	for _, run := range c.active {
		c.wakeAt(run.WaitUntil)
		c.wakeAt(run.Deadline)
	}
	for _, agent := range c.agents {
		c.wakeAt(agent.Until)
	}
	return c.Tx.Err()
}

// ready gives the active runs that may start and the best of the queued ones, in order.
func (g *gates) ready() (ready []ranked) {
	for _, run := range g.active {
		if run.State == task.Pending && g.waitOf(run).reason == "" {
			ready = append(ready, g.rank(run))
		}
	}
	var best ranked
	if g.slotsUsed < g.s.MaxConcurrent && g.s.Dispatch && !g.s.Paused && g.queueOpens == 0 && g.noRoom == "" {
		for _, run := range g.queued {
			if r := g.rank(run); (best.Live == nil || startsBefore(r, best) < 0) && g.waitOf(run).reason == "" {
				best = r
			}
		}
	}
	if best.Live != nil {
		ready = append(ready, best)
	}
	slices.SortFunc(ready, startsBefore)
	if at := slices.Index(ready, best); at >= 0 {
		ready = ready[:at+1] // the second best of the queued may outrank those behind
	}
	return ready
}

// countSpending starts a new day's count at midnight.
func (c *Change) countSpending() (err error) {
	if c.today != 0 && c.Now >= c.today && c.Now < c.tomorrow {
		return nil
	}
	year, month, day := c.Now.Std().In(c.zone).Date()
	c.today = task.At(time.Date(year, month, day, 0, 0, 0, 0, c.zone))
	c.tomorrow = max(c.Now+1, task.At(time.Date(year, month, day+1, 0, 0, 0, 0, c.zone)))
	c.spent, err = c.Tx.SpendingBetween(c.today, c.tomorrow)
	return err
}

func (e *Engine) overBudget() bool {
	budget := e.Settings().DailyBudget
	return budget != "" && budget.Reached(e.spent.USD, e.spent.Tokens)
}

// spend books a round's cost, and tells the user once when it uses up the day's budget.
func (c *Change) spend(session string, spent store.Spending) error {
	if err := c.countSpending(); err != nil {
		return err
	}
	was := c.overBudget()
	c.Tx.Spend(c.Now, session, spent)
	c.spent.USD += spent.USD
	c.spent.Tokens += spent.Tokens
	if !was && c.overBudget() {
		c.Notify(task.Notice{Kind: "budget", Title: "Errand", Message: fmt.Sprintf("Today's budget of %s is spent; agent runs wait until tomorrow.", c.Settings().DailyBudget)})
	}
	return nil
}
