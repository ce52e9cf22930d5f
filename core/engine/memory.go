package engine

import (
	"errors"
	"slices"
	"unique"

	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Keys of what the engine keeps in the store's state.
const (
	keySettings = "settings"
	keyAgents   = "agents"
	keyZone     = "zone"
)

// memory holds the live runs, so that planning reads no history.
type memory struct {
	// queued has the runs that wait for nothing but their turn. There may be very many, and
	// they are looked at only when a slot is free. active has all the others.
	queued, active  map[int64]*store.Live
	byTask          map[int64][]*store.Live
	agents          map[string]agentState
	plannedZone     string // the system's zone when next times were last worked out
	lastRun         int64
	today, tomorrow task.Time // the midnights between which spent counts
	spent           store.Spending
	loaded          *settings.Settings // as they were read
	health          store.Health       // of those
}

// agentState is what all of one agent's runs share.
type agentState struct {
	Reason     task.Reason  `json:"reason,omitempty"`
	Until      task.Time    `json:"until,omitempty"`
	Quotas     []task.Quota `json:"quotas,omitempty"`
	ToldOfAuth task.Time    `json:"toldOfAuth,omitempty"`
}

func (e *Engine) load(r *store.Reader) error {
	m := memory{
		queued: map[int64]*store.Live{}, active: map[int64]*store.Live{}, byTask: map[int64][]*store.Live{},
		agents: map[string]agentState{},
	}
	stored := settings.Default()
	var err, settingsErr error
	m.lastRun, err = r.LastRunID()
	m.health, settingsErr = r.Recover(keySettings, stored)
	// The lost settings may have narrowed agents' access, or named the folders to run in.
	stored.Paused, m.loaded = stored.Paused || m.health == store.Lost, stored
	err = errors.Join(err, settingsErr, r.Load(keyAgents, &m.agents), r.Load(keyZone, &m.plannedZone), r.EachLiveRun(m.remember))
	if err != nil {
		return e.Store.Explain(err)
	}
	e.memory = m
	e.settings.Store(stored)
	return nil
}

// remember replaces what is known of a run, and forgets one that has ended.
func (m *memory) remember(run store.Live) {
	delete(m.queued, run.ID)
	delete(m.active, run.ID)
	others := slices.DeleteFunc(m.byTask[run.Task], func(other *store.Live) bool { return other.ID == run.ID })
	if !run.State.Live() {
		if m.byTask[run.Task] = others; len(others) == 0 {
			delete(m.byTask, run.Task)
		}
		return
	}
	// Thousands of runs repeat the same few words.
	run.State, run.Reason, run.Trigger, run.Folder = shared(run.State), shared(run.Reason), shared(run.Trigger), shared(run.Folder)
	m.byTask[run.Task] = append(others, &run)
	if fromQueue(&run) && run.Reason == task.ReasonSlot && run.Deadline == 0 {
		m.queued[run.ID] = &run
	} else {
		m.active[run.ID] = &run
	}
}

func shared[T ~string](text T) T { return unique.Make(text).Value() }

func (m *memory) live(id int64) *store.Live {
	if run := m.active[id]; run != nil {
		return run
	}
	return m.queued[id]
}

// liveOf gives the oldest of a task's live runs that match, or nil.
func (m *memory) liveOf(key int64, match func(*store.Live) bool) (oldest *store.Live) {
	for _, run := range m.byTask[key] {
		if match(run) && (oldest == nil || run.ID < oldest.ID) {
			oldest = run
		}
	}
	return oldest
}

func isRunning(run *store.Live) bool   { return run.State == task.Running }
func isStarted(run *store.Live) bool   { return run.Round > 0 }
func isUnstarted(run *store.Live) bool { return run.Round == 0 && run.Trigger != task.ByReply }

// byHand runs need no slot and wait for no pause.
func byHand(run *store.Live) bool { return run.Trigger == task.ByHand || run.Trigger == task.ByReply }

// fromQueue is true for queued work that has not started. It is ranked by score, and is
// what queue hours and the quota reserve hold back.
func fromQueue(run *store.Live) bool {
	return run.Round == 0 && (run.Trigger == task.ByQueue || run.Trigger == task.ByAfter)
}

func needsSlot(run *store.Live) bool {
	return !byHand(run) && (run.IsAgent || run.Trigger != task.BySchedule)
}

func (m *memory) running() (n int) {
	for _, run := range m.active {
		if isRunning(run) {
			n++
		}
	}
	return n
}
