//go:build unix

package engine_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"errand/core/engine"
	"errand/core/engine/change"
	"errand/core/engine/inspect"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// crowd makes more tasks than one step takes, named job-0 and so on.
func (w *world) crowd(header string) (names []string) {
	var files []ops.TaskFile
	for i := range 150 {
		names = append(names, fmt.Sprint("job-", i))
		files = append(files, ops.TaskFile{File: names[i] + ".md", Text: "---\n" + header + "\n---\nWork\n"})
	}
	do(w, ops.TaskApply, ops.Application{Files: files})
	return names
}

func TestARenameThatACrashCutShortIsFinished(t *testing.T) {
	w := newWorld(t)
	w.set("agents.mine", "true", "dispatch", false)
	w.crowd("agent: mine")
	past := make([]ops.RunWithOutput, 500)
	for i := range past {
		past[i].Run = task.Run{State: task.Done, Agent: "mine", EndedAt: w.time("02-20 00:00") + task.Time(i)*900_000}
	}
	w.set("keep-runs", 500)
	do(w, ops.TaskImport, ops.ImportedTask{ID: "old", Task: task.Patch{"name": "old", "prompt": "Work"}, Runs: past})
	w.offline(func(c *engine.Change) error {
		_, err := tasks.RenameSetting(c, "agents.mine", "ours")
		if last, _ := c.Task("job-149"); c.Replan == nil || last.Agent != "ours" {
			t.Errorf("with the replan %+v, the engine sees the agent %q", c.Replan, last.Agent)
		}
		return err
	})
	w.start()
	w.until("the rename to end", func() bool {
		done := 0
		for _, day := range do(w, ops.RunFigures, ops.RunQuery{Agent: "ours"}).Days {
			done += day.Done
		}
		return done == 500
	})
	if last := w.task("job-149"); last.Agent != "ours" || last.LastRun.Agent != "ours" {
		t.Errorf("%+v", last)
	}
	if runs := do(w, ops.RunList, ops.RunQuery{Agent: "ours", Page: ops.Page{Limit: 1}}); runs.Total != 650 {
		t.Errorf("%d runs have the new name", runs.Total)
	}
}

// offline makes a change with no engine to follow it up, and leaves the world stopped.
func (w *world) offline(plan func(*engine.Change) error) {
	w.stop()
	db, err := store.Open(w.home)
	if err != nil {
		w.t.Fatal(err)
	}
	defer db.Close()
	now := task.Time(w.now.Load())
	c := &engine.Change{Memory: change.NewMemory(now), Home: w.home, Now: now, Zone: w.zone.Load()}
	if err := db.Update(func(tx *store.Tx) error { c.Tx = tx; return errors.Join(c.Load(tx.Reader), plan(c)) }); err != nil {
		w.t.Fatal(err)
	}
}

func TestNoTimeIsGainedOrLostWhileAZoneIsOnItsWay(t *testing.T) {
	w := newWorld(t)
	w.crowd("command: 'true'\ncron: 0 20 * * *")
	w.add("was-due", "cron", "1 8 * * *")
	w.add("is-due", "cron", "1 17 * * *")
	w.offline(func(c *engine.Change) error {
		_, err := tasks.Configure(c, pairs("timezone", "Asia/Tokyo"), inspect.Survey{})
		return err
	})
	w.now.Store(int64(w.time("03-01 08:01")))
	w.start()
	if err := w.engine.FinishReplan(); err != nil {
		t.Fatal(err)
	}
	w.rest()
	w.expect("was-due")
	w.expectNext("was-due", "03-01 23:01")
	w.expect("is-due", "done 03-01 08:01")
	w.expectNext("job-149", "03-01 11:00")
}

func TestATaskThatIsSavedWhileSettingsAreVettedCounts(t *testing.T) {
	w := newWorld(t)
	w.set("agents.mine", "true")
	removal := ops.SettingsChange{Values: pairs("agents.mine", nil, "inbox", t.TempDir())}
	_, err := w.service.Configure(removal, func(*settings.Settings) error {
		w.add("late", "command", nil, "prompt", "Work", "agent", "mine", "every", "1d")
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("removing its agent gave %v", err)
	}
}

func TestALargeBatchIsAnsweredWholeAndDoneOnce(t *testing.T) {
	w := newWorld(t)
	names := w.crowd("command: 'true'\nevery: 1d")
	batch := ops.Batch{Once: ops.Once{RequestID: "once"}, Action: "pause", Names: append(names, "absent")}
	first := do(w, ops.TaskBatch, batch).Results
	if len(first) != 151 || first[149].Name != "job-149" || first[149].Error != "" || first[150].Error == "" || !w.task("job-149").Paused {
		t.Fatalf("%+v", first)
	}
	w.apply(ops.TaskResume, "job-149")
	if again := do(w, ops.TaskBatch, batch).Results; !reflect.DeepEqual(again[:150], first[:150]) || w.task("job-149").Paused {
		t.Errorf("the repeat did something: %+v", again)
	}
	batch.Names = names
	refused(w, ops.TaskBatch, batch, task.Invalid, "requestId")
}
