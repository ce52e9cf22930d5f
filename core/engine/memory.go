package engine

import (
	"errors"

	"errand/core/queue"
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
	runs            *queue.Runs
	agents          map[string]queue.Agent
	plannedZone     string // the system's zone when next times were last worked out
	lastRun         int64
	today, tomorrow task.Time // the midnights between which spent counts
	spent           store.Spending
	loaded          *settings.Settings // as they were read
	health          store.Health       // of those
}

func (e *Engine) load(r *store.Reader) error {
	m := memory{runs: queue.New(), agents: map[string]queue.Agent{}}
	stored := settings.Default()
	var err, settingsErr error
	m.lastRun, err = r.LastRunID()
	m.health, settingsErr = r.Recover(keySettings, stored)
	// The lost settings may have narrowed agents' access, or named the folders to run in.
	stored.Paused, m.loaded = stored.Paused || m.health == store.Lost, stored
	err = errors.Join(err, settingsErr, r.Load(keyAgents, &m.agents), r.Load(keyZone, &m.plannedZone), r.EachLiveRun(m.runs.Put))
	if err != nil {
		return e.Store.Explain(err)
	}
	e.memory = m
	e.settings.Store(stored)
	return nil
}
