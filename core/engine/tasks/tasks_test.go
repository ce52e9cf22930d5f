package tasks_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/dispatch"
	"errand/core/engine/due"
	"errand/core/engine/tasks"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Planning needs a database and nothing else: no engine, no timer and no process.
func TestAChangeOnlyListsItsEffects(t *testing.T) {
	home, now := host.Home(t.TempDir()), task.At(time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC))
	db, err := store.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	c := &change.Change{Memory: change.NewMemory(now), Home: home, Now: now, Zone: time.UTC}
	err = db.Update(func(tx *store.Tx) error {
		c.Tx = tx
		if err := c.Load(tx.Reader); err != nil {
			return err
		}
		made, err := tasks.Create(c, ops.NewTask{Task: task.Patch{"name": "old", "command": "true", "every": "1h"}})
		if err != nil {
			return err
		}
		c.Now = now.Add(time.Hour)
		return errors.Join(tasks.Update(c, made, ops.TaskChange{Task: task.Patch{"name": "new"}}),
			due.Fire(c), dispatch.StartReady(c, func() bool { return true }), tasks.Stop(c, made))
	})
	then := c.Then
	if err != nil || len(then.Renamed) != 1 || len(then.Launch) != 1 || len(then.Stop) != 1 {
		t.Fatalf("%v: %+v", err, then)
	}
	run := then.Launch[0].Run
	if run.Task != "new" || run.ScheduledFor != c.Now || then.Stop[0].ID != run.ID || then.Renamed[0] != (change.Rename{From: "old", To: "new"}) {
		t.Errorf("%+v of %+v", then, run)
	}
	if _, err := os.Stat(home.Run(run.ID)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the run has a folder already: %v", err)
	}
}
