package change

import (
	"errand/core/settings"
	"errand/core/task"
)

// Replan is a change of settings or zone that has yet to reach every task. It is stored with
// that change and carried out in steps, each of which may be repeated after a crash.
type Replan struct {
	ZonesMoved task.Time       `json:"zonesMoved,omitempty"`
	Rename     settings.Rename `json:"rename,omitzero"`

	// How far it has come. See store.Finished.
	Task, Run, Tally int64 `json:"-"`
}

// SaveReplan stores a replan, or with nil that there is none.
func (c *Change) SaveReplan(r *Replan) {
	if c.Replan = r; r == nil {
		c.Tx.Drop(keyReplan)
	} else {
		c.Tx.Save(keyReplan, r)
	}
}
