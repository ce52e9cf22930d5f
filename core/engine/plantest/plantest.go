// Package plantest lets the engine's planning packages be tested on a real database, with no
// engine, timer or process.
package plantest

import (
	"testing"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/tasks"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Plan is one change in a new home. Its clock moves only when Now is set.
type Plan struct {
	*change.Change
	t *testing.T
}

// In runs a test inside one change, which must then commit.
func In(t *testing.T, test func(Plan)) {
	t.Helper()
	home, now := host.Home(t.TempDir()), task.At(time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC))
	p := Plan{&change.Change{Memory: change.NewMemory(now), Home: home, Now: now, Zone: time.UTC}, t}
	db, err := store.Open(home)
	p.Must(err)
	defer db.Close()
	p.Must(db.Update(func(tx *store.Tx) error {
		p.Tx = tx
		p.Must(p.Load(tx.Reader))
		test(p)
		return nil
	}))
}

// Must ends the test on an error.
func (p Plan) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Add makes a task that runs a command.
func (p Plan) Add(name string, fields task.Patch) *store.Task {
	p.t.Helper()
	fields["name"], fields["command"] = name, "true"
	made, err := tasks.Create(p.Change, ops.NewTask{Task: fields})
	p.Must(err)
	return made
}

// Last gives a task's latest run, whose state and reason must be these.
func (p Plan) Last(t *store.Task, state task.State, reason task.Reason) *store.Run {
	p.t.Helper()
	run, err := p.Tx.Run(t.LastRunID)
	p.Must(err)
	if run.State != state || run.Reason != reason {
		p.t.Fatalf("run %d of %s is %s %q, want %s %q", run.ID, t.Name, run.State, run.Reason, state, reason)
	}
	return run
}
