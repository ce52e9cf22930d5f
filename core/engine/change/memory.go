package change

import (
	"cmp"
	"errors"
	"time"

	"errand/core/budget"
	"errand/core/power"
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
	keyReplan   = "replan"
	keyLosses   = "sleep"
)

// Memory is what the engine knows between changes, so that planning reads no history.
type Memory struct {
	Stored

	Boot       string    // names this start of the machine, where the system does
	FoundAgent string    // the default agent; empty until the environment is known
	Watching   task.Time // since when due times have been watched; earlier ones were missed
	LastPass   task.Time // when the last change was committed
	Quitting   bool
	NoRoom     bool                    // on the home's disk
	SlowAt     map[int64]task.Time     // when each running command will have taken unusually long
	Shares     map[int64]budget.Amount // of the daily budget, that each running agent round may spend
	Accounts   map[int64]string        // see queue.Conditions
	QueueHolds int                     // likewise
	Saved      map[string]bool         // unless nil, it gathers the ids of the tasks that are saved

	Supply    power.Supply
	LastSeen  task.Time // when the engine last read the clock, also if it could then save nothing
	NetworkBy task.Time // see queue.Conditions
	AgentDue  task.Time // the next time of any agent task, or 0
}

// Stored is the part of Memory that mirrors the database. A failed commit has it loaded again.
type Stored struct {
	Settings       *settings.Settings // replaced whole, never changed
	SettingsHealth store.Health       // how they were found, until they are saved again
	Runs           *queue.Runs
	Agents         map[string]queue.Agent
	Day            budget.Day
	Losses         power.Losses
	Replan         *Replan // nil unless one is under way
	plannedZone    string  // the system's zone when next times were last worked out
	lastRun        int64
}

// NewMemory is for an engine that starts now. Load it before use.
func NewMemory(now task.Time) *Memory {
	return &Memory{Watching: now, SlowAt: map[int64]task.Time{}, Shares: map[int64]budget.Amount{}, Accounts: map[int64]string{}}
}

// Load replaces the stored part, or leaves it as it is and fails.
func (m *Memory) Load(r *store.Reader) error {
	s := Stored{Settings: settings.Default(), Runs: queue.New(), Agents: map[string]queue.Agent{}}
	var err, settingsErr error
	s.lastRun, err = r.LastRunID()
	s.SettingsHealth, settingsErr = r.Recover(keySettings, s.Settings)
	// The lost settings may have narrowed agents' access, or named the folders to run in.
	s.Settings.Paused = s.Settings.Paused || s.SettingsHealth == store.Lost
	err = errors.Join(err, settingsErr, r.Load(keyAgents, &s.Agents), r.Load(keyZone, &s.plannedZone), r.Load(keyReplan, &s.Replan), r.Load(keyLosses, &s.Losses),
		r.EachLiveRun(s.Runs.Put))
	if err == nil {
		m.Stored = s
	}
	return err
}

// DefaultAgent is the one for tasks that name none.
func (m *Memory) DefaultAgent() string { return cmp.Or(m.FoundAgent, settings.BuiltInAgents[0]) }

// Resolve fills in a definition's defaults.
func (m *Memory) Resolve(spec task.Spec) task.Spec { return m.Settings.Resolve(spec, m.DefaultAgent()) }

// IsRunning is true while a task has a process.
func (m *Memory) IsRunning(key int64) bool { return m.Runs.Activity(key) == task.Works }

// Claimed is what today's rounds have spent, and what the running ones still may.
func (m *Memory) Claimed() budget.Amount {
	sum := m.Day.Spent
	for id, share := range m.Shares {
		if run := m.Runs.Get(id); run != nil && queue.IsRunning(run) {
			sum = sum.Plus(share)
		}
	}
	return sum
}

// NoShareLeft is true while no further agent round may start.
func (m *Memory) NoShareLeft() bool {
	return m.Settings.DailyBudget != "" && m.Claimed().Reaches(m.Settings.DailyBudget)
}

// Conditions is what the queue decides by.
func (m *Memory) Conditions(now task.Time, zone *time.Location) queue.Conditions {
	return queue.Conditions{
		Settings: m.Settings, Now: now, Zone: zone, Quitting: m.Quitting, NoRoom: m.NoRoom, DefaultAgent: m.FoundAgent, Agents: m.Agents, Accounts: m.Accounts,
		OverBudget: m.Day.Spent.Reaches(m.Settings.DailyBudget), NoShareLeft: m.NoShareLeft(), Tomorrow: m.Day.End, QueueHeld: m.QueueHolds > 0,
		BatteryLow: m.Supply.Below(m.Settings.BatteryFloor), NetworkBy: m.NetworkBy,
	}
}

// SaveSettings replaces the settings.
func (c *Change) SaveSettings(next *settings.Settings) {
	c.Tx.Save(keySettings, next)
	c.Settings, c.SettingsHealth = next, store.Sound
}

// SaveAgent replaces what is known of an agent.
func (c *Change) SaveAgent(name string, agent queue.Agent) {
	c.Agents[name] = agent
	c.Tx.Save(keyAgents, c.Agents)
}

// SaveLoss books time that was lost to sleep.
func (c *Change) SaveLoss(loss power.Loss) {
	c.Losses = c.Losses.With(loss)
	c.Tx.Save(keyLosses, c.Losses)
}

// SaveZone notes the system's zone, and says whether times were planned in another.
func (c *Change) SaveZone() (moved bool) {
	// The offset on a fixed day tells zones apart where the system gives no name.
	zone := c.Zone.String() + time.Unix(1.8e9, 0).In(c.Zone).Format(" -0700")
	if zone == c.plannedZone {
		return false
	}
	c.plannedZone = zone
	c.Tx.Save(keyZone, zone)
	c.RecountDay()
	return true
}

// RecountDay has the next CountDay read the day's spending again.
func (m *Memory) RecountDay() { m.Day.Start = 0 }

// CountDay starts a new day's count at midnight.
func (c *Change) CountDay() error {
	if c.Day.Covers(c.Now) {
		return nil
	}
	c.Day = budget.DayOf(c.Now, c.Zone)
	spent, err := c.Tx.SpendingBetween(c.Day.Start, c.Day.End)
	c.Day.Spent = budget.Amount(spent)
	return err
}
