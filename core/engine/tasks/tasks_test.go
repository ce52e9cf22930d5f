package tasks_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/dispatch"
	"errand/core/engine/due"
	"errand/core/engine/plantest"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/task"
)

// Planning needs a database and nothing else: no engine, no timer and no process.
func TestAChangeOnlyListsItsEffects(t *testing.T) {
	plantest.In(t, func(p plantest.Plan) {
		made := p.Add("old", task.Patch{"every": "1h"})
		p.Now = p.Now.Add(time.Hour)
		p.Must(errors.Join(tasks.Update(p.Change, made, ops.TaskChange{Task: task.Patch{"name": "new"}}),
			due.Fire(p.Change), dispatch.StartReady(p.Change, func() bool { return true }), tasks.Stop(p.Change, made)))
		then := p.Then
		if len(then.Renamed) != 1 || len(then.Launch) != 1 || len(then.Stop) != 1 {
			t.Fatalf("%+v", then)
		}
		run := then.Launch[0].Run
		if run.Task != "new" || run.ScheduledFor != p.Now || then.Stop[0].ID != run.ID || then.Renamed[0] != (change.Rename{From: "old", To: "new"}) {
			t.Errorf("%+v of %+v", then, run)
		}
		if _, err := os.Stat(p.Home.Run(run.ID)); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("the run has a folder already: %v", err)
		}
	})
}
