package engine

import (
	"cmp"
	"maps"
	"slices"

	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// View is a consistent look at the live runs. Why a run waits is worked out when asked,
// not stored: pausing must not rewrite ten thousand rows.
type View struct{ g *gates }

// Look calls see, which must be quick, while nothing changes.
func (e *Engine) Look(see func(View)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	see(View{e.gatesAt(task.At(e.Now()), e.Zone())})
}

// View is Look from inside a change.
func (c *Change) View() View { return View{c.gatesAt(c.Now, c.zone)} }

// Explain fills in why a pending run waits.
func (v View) Explain(run *task.Run) {
	if run == nil || run.State != task.Pending {
		return
	}
	if live := v.g.live(run.ID); live != nil && live.State == task.Pending {
		if w := v.g.waitOf(live); w.reason != "" {
			run.Reason, run.WaitUntil, run.Message = w.reason, w.until, cmp.Or(w.message, run.Message)
		}
	}
}

// ExplainRow shows a task's live run in its row, rather than a newer time that was skipped.
func (v View) ExplainRow(row *store.Row) {
	runs := v.g.byTask[row.Key]
	if len(runs) == 0 {
		return
	}
	run := cmp.Or(v.g.liveOf(row.Key, isStarted), runs[0])
	if row.State, row.Reason = run.State, run.Reason; run.State == task.Pending {
		row.Reason = cmp.Or(v.g.waitOf(run).reason, run.Reason)
	}
}

// IsLive is true until a run has ended.
func (v View) IsLive(run int64) bool { return v.g.live(run) != nil }

// IsRunning is true while a task has a process.
func (c *Change) IsRunning(key int64) bool { return c.liveOf(key, isRunning) != nil }

// Resolve fills in a definition's defaults.
func (v View) Resolve(spec task.Spec) task.Spec { return v.g.s.Resolve(spec, v.g.defaultAgent()) }

// Status fills in what only the engine knows.
func (v View) Status(s *ops.Status) {
	s.Paused, s.Quitting, s.Problem = v.g.s.Paused, v.g.quitting, v.g.problem
	s.Running, s.Warning = v.g.running(), v.g.Store.Warning
	if v.g.s == v.g.loaded { // else they have been saved since
		s.Warning = cmp.Or(s.Warning, settingsWarning(v.g.health))
	}
	s.Waiting = len(v.g.active) + len(v.g.queued) - s.Running
}

// Today fills in spending and agents, and gives the ids of what is running.
func (v View) Today(today *ops.Today) (running []int64) {
	today.CostUSD, today.Tokens, today.Agents = v.g.spent.USD, v.g.spent.Tokens, []ops.AgentState{}
	for _, name := range slices.Sorted(maps.Keys(v.g.agents)) {
		agent, state := v.g.agents[name], ops.AgentState{Agent: name}
		if agent.Until > v.g.now {
			state.Reason, state.HeldUntil = agent.Reason, agent.Until
		}
		state.Quotas = slices.DeleteFunc(slices.Clone(agent.Quotas), func(q task.Quota) bool { return q.ResetsAt <= v.g.now })
		if state.Reason != "" || len(state.Quotas) > 0 {
			today.Agents = append(today.Agents, state)
		}
	}
	for id, run := range v.g.active {
		if isRunning(run) {
			running = append(running, id)
		}
	}
	slices.Sort(running)
	return running
}

// Queue gives a page of the waiting runs, of which only the ids are filled in. Those that
// wait for nothing but a slot come first, in the order that they will get one.
func (v View) Queue(page ops.Page) ops.Queue {
	g := v.g
	order := make([]ranked, 0, len(g.active)+len(g.queued))
	for _, runs := range []map[int64]*store.Live{g.active, g.queued} {
		for _, run := range runs {
			if run.State != task.Pending {
				continue
			}
			r := g.rank(run)
			if reason := g.waitOf(run).reason; reason != task.ReasonSlot && reason != "" {
				r.class += 3
			}
			order = append(order, r)
		}
	}
	slices.SortFunc(order, startsBefore)
	queue := ops.Queue{Waiting: []ops.Waiting{}, Total: len(order), Slots: g.s.MaxConcurrent, SlotsUsed: g.slotsUsed, Dispatch: g.s.Dispatch}
	order = order[min(page.Offset, len(order)):]
	if page.Limit > 0 {
		order = order[:min(page.Limit, len(order))]
	}
	for _, run := range order {
		queue.Waiting = append(queue.Waiting, ops.Waiting{
			Run: task.Run{ID: run.ID}, Priority: run.Priority, Difficulty: run.Difficulty, Score: g.score(run.Live), First: !fromQueue(run.Live),
		})
	}
	return queue
}
