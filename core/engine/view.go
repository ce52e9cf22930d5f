package engine

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/sleep"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/power"
	"errand/core/queue"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// View is a consistent look at the live runs. Why a run waits is worked out when asked,
// not stored: pausing must not rewrite ten thousand rows.
type View struct {
	memory    *change.Memory
	admission *queue.Admission
	problem   message.Phrase
	lost      message.Phrase // what was missing from the database at this start
	refusal   message.Phrase // why the system will not stay awake
}

// Look calls see, which must be quick, while nothing changes.
func (e *Engine) Look(see func(View)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	see(e.view(task.At(e.Now()), e.Zone()))
}

// LookAtEach is Look for each of a list that may be long. Things may change in between.
func (e *Engine) LookAtEach(count int, see func(v View, i int)) {
	const atOnce = 1000
	for from := 0; from < count; from += atOnce {
		e.Look(func(v View) {
			for i := from; i < min(from+atOnce, count); i++ {
				see(v, i)
			}
		})
		runtime.Gosched() // to whoever has waited meanwhile
	}
}

// ViewOf is Look from inside a change.
func (e *Engine) ViewOf(c *Change) View { return e.view(c.Now, c.Zone) }

func (e *Engine) view(now task.Time, zone *time.Location) View {
	return View{e.memory, e.memory.Runs.Under(e.memory.Conditions(now, zone)), e.storage.problem, e.Store.Loss, e.awake.refusal}
}

// ExplainTask fills in what follows from a task and its runs.
func (v View) ExplainTask(t *task.Task) {
	t.Trigger, t.Actions = t.TriggerKind(), t.Offers(v.Activity(t.Key))
	v.Explain(t.LastRun)
}

// Activity is the most that any of a task's runs is doing.
func (v View) Activity(key int64) task.Activity { return v.memory.Runs.Activity(key) }

// ActivityBeside is Activity for the runs that have the same item as one, or like it none.
func (v View) ActivityBeside(run *task.Run) task.Activity {
	return v.memory.Runs.ActivityOn(run.TaskKey, run.ItemKey)
}

// Explain fills in a run's verdict and, if it is pending, why it waits.
func (v View) Explain(run *task.Run) {
	if run == nil {
		return
	}
	if live := v.memory.Runs.Get(run.ID); live != nil && run.State == task.Pending && live.State == task.Pending {
		if w := v.admission.WaitOf(live); w.Reason != "" {
			run.Reason, run.WaitUntil = w.Reason, w.Until
			if w.Why != "" && (!live.TaskHeld || run.Phrase.Code != "landing.approve-follower") { // that says more
				run.SetMessage(message.New(w.Why))
			}
		}
	}
	run.ShownReason = run.Verdict()
}

// ExplainRow shows a task's live run in its row, rather than a newer time that was skipped.
func (v View) ExplainRow(row *store.Row) {
	runs := v.memory.Runs.Of(row.Key)
	if len(runs) == 0 {
		return
	}
	run := cmp.Or(v.memory.Runs.Oldest(row.Key, queue.IsStarted), runs[0])
	if row.State, row.Reason = run.State, run.Reason; run.State == task.Pending {
		row.Reason = cmp.Or(v.admission.WaitOf(run).Reason, run.Reason)
	}
}

// IsLive is true until a run has ended.
func (v View) IsLive(run int64) bool { return v.memory.Runs.Get(run) != nil }

// Resolve fills in a definition's defaults.
func (v View) Resolve(spec task.Spec) task.Spec { return v.memory.Resolve(spec) }

// DefaultAgent is the one for tasks that name none.
func (v View) DefaultAgent() string { return v.memory.DefaultAgent() }

// Live counts the runs that have not ended.
func (v View) Live() int { return v.memory.Runs.Len() }

// Status fills in what only the engine knows.
func (v View) Status(s *ops.Status) {
	s.Paused, s.Quitting, s.Running = v.memory.Settings.Paused, v.memory.Quitting, v.memory.Runs.Running()
	s.Waiting = v.memory.Runs.Len() - s.Running
	s.ProblemPhrase, s.WarningPhrase = v.problem, firstSaid(v.lost, settingsWarning(v.memory.SettingsHealth))
	s.Problem, s.Warning = s.ProblemPhrase.String(), s.WarningPhrase.String()
}

// MayHoldDueTasks is true if it depends on each due task whether it will run, so that the outlook needs them.
func (v View) MayHoldDueTasks() bool {
	s := v.memory.Settings
	return !s.Dispatch || s.AwakeAhead.Std() < settings.Night || v.admission.HoldsSomeAgent()
}

// Outlook says whether tonight's work will run. due has the agent tasks among it, and unapproved is as in power.Beside.
func (v View) Outlook(due []store.Task, unapproved string) ops.Outlook {
	work := sleep.Work(v.memory, v.admission.Now, v.admission.Zone)
	beside := power.Beside{Unapproved: unapproved, Refusal: v.refusal}
	for i := range due {
		beside.Due = append(beside.Due, sleep.Foresee(v.memory, work, &due[i]))
	}
	return work.Outlook(beside)
}

func settingsWarning(health store.Health) message.Phrase {
	switch health {
	case store.FromSpare:
		return message.New("engine.settings-from-spare")
	case store.Lost:
		return message.New("engine.settings-lost")
	default:
		return message.Phrase{}
	}
}

// SignedOut says why an agent's runs wait for the user to sign in, or nothing.
func (v View) SignedOut(agent string) message.Phrase { return v.memory.Agents[agent].SignedOut() }

// Today fills in spending and agents, and gives the ids of what is running.
func (v View) Today(today *ops.Today) (running []int64) {
	today.CostUSD, today.Tokens, today.Agents = v.memory.Day.Spent.USD, v.memory.Day.Spent.Tokens, []ops.AgentState{}
	for _, name := range slices.Sorted(maps.Keys(v.memory.Agents)) {
		agent, state := v.memory.Agents[name], ops.AgentState{Agent: name}
		if agent.Until > v.admission.Now {
			state.Reason, state.HeldUntil = agent.Reason, agent.Until
		}
		if why := agent.SignedOut(); !why.IsZero() {
			state.Reason, state.HeldUntil, state.Why, state.WhyPhrase = task.ReasonAuth, 0, why.String(), why
		}
		state.Quotas = slices.DeleteFunc(slices.Clone(agent.Quotas), func(q task.Quota) bool { return q.ResetsAt <= v.admission.Now })
		if state.Reason != "" || len(state.Quotas) > 0 {
			today.Agents = append(today.Agents, state)
		}
	}
	for run := range v.memory.Runs.Active() {
		if queue.IsRunning(run) {
			running = append(running, run.ID)
		}
	}
	slices.Sort(running)
	return running
}

// Queue gives a page of the waiting runs, of which only the ids are filled in.
func (v View) Queue(page ops.Page) ops.Queue { return v.admission.Page(page) }
