package engine

import (
	"cmp"
	"maps"
	"slices"

	"errand/core/ops"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// View is a consistent look at the live runs. Why a run waits is worked out when asked,
// not stored: pausing must not rewrite ten thousand rows.
type View struct {
	e     *Engine
	gates *queue.Gates
}

// Look calls see, which must be quick, while nothing changes.
func (e *Engine) Look(see func(View)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	see(View{e, e.runs.Under(e.conditions(task.At(e.Now()), e.Zone()))})
}

// View is Look from inside a change.
func (c *Change) View() View { return View{c.Engine, c.runs.Under(c.conditions(c.Now, c.zone))} }

// ExplainTask fills in what follows from a task and its runs.
func (v View) ExplainTask(t *task.Task) {
	t.Trigger, t.Actions = t.TriggerKind(), t.Offers(v.Activity(t.Key))
	v.Explain(t.LastRun)
}

// Activity is the most that any of a task's runs is doing.
func (v View) Activity(key int64) task.Activity { return v.e.runs.Activity(key) }

// Explain fills in a run's verdict and, if it is pending, why it waits.
func (v View) Explain(run *task.Run) {
	if run == nil {
		return
	}
	if live := v.e.runs.Get(run.ID); live != nil && run.State == task.Pending && live.State == task.Pending {
		if w := v.gates.WaitOf(live); w.Reason != "" {
			run.Reason, run.WaitUntil, run.Message = w.Reason, w.Until, cmp.Or(w.Message, run.Message)
		}
	}
	run.ShownReason = run.Verdict()
}

// ExplainRow shows a task's live run in its row, rather than a newer time that was skipped.
func (v View) ExplainRow(row *store.Row) {
	runs := v.e.runs.Of(row.Key)
	if len(runs) == 0 {
		return
	}
	run := cmp.Or(v.e.runs.Oldest(row.Key, queue.IsStarted), runs[0])
	if row.State, row.Reason = run.State, run.Reason; run.State == task.Pending {
		row.Reason = cmp.Or(v.gates.WaitOf(run).Reason, run.Reason)
	}
}

// IsLive is true until a run has ended.
func (v View) IsLive(run int64) bool { return v.e.runs.Get(run) != nil }

// IsRunning is true while a task has a process.
func (c *Change) IsRunning(key int64) bool { return c.runs.Oldest(key, queue.IsRunning) != nil }

// Resolve fills in a definition's defaults.
func (v View) Resolve(spec task.Spec) task.Spec {
	return v.gates.Settings.Resolve(spec, v.e.defaultAgent())
}

// Status fills in what only the engine knows.
func (v View) Status(s *ops.Status) {
	s.Paused, s.Quitting, s.Problem = v.gates.Settings.Paused, v.e.quitting, v.e.problem
	s.Running, s.Warning = v.e.runs.Running(), v.e.Store.Warning
	if v.gates.Settings == v.e.loaded { // else they have been saved since
		s.Warning = cmp.Or(s.Warning, settingsWarning(v.e.health))
	}
	s.Waiting = v.e.runs.Len() - s.Running
}

// Today fills in spending and agents, and gives the ids of what is running.
func (v View) Today(today *ops.Today) (running []int64) {
	today.CostUSD, today.Tokens, today.Agents = v.e.spent.USD, v.e.spent.Tokens, []ops.AgentState{}
	for _, name := range slices.Sorted(maps.Keys(v.e.agents)) {
		agent, state := v.e.agents[name], ops.AgentState{Agent: name}
		if agent.Until > v.gates.Now {
			state.Reason, state.HeldUntil = agent.Reason, agent.Until
		}
		state.Quotas = slices.DeleteFunc(slices.Clone(agent.Quotas), func(q task.Quota) bool { return q.ResetsAt <= v.gates.Now })
		if state.Reason != "" || len(state.Quotas) > 0 {
			today.Agents = append(today.Agents, state)
		}
	}
	for run := range v.e.runs.Active() {
		if queue.IsRunning(run) {
			running = append(running, run.ID)
		}
	}
	slices.Sort(running)
	return running
}

// Queue gives a page of the waiting runs, of which only the ids are filled in.
func (v View) Queue(page ops.Page) ops.Queue { return v.gates.Page(page) }
