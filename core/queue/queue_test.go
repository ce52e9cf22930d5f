package queue

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

var noon = task.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))

func usual() Conditions {
	return Conditions{Settings: settings.Default(), Now: noon, Zone: time.UTC, DefaultAgent: "first"}
}

// waiting is a queued agent's run, of a task of its own.
func waiting(id int64, change func(*Run)) Run {
	run := Run{Ticket: Ticket{IsAgent: true, Priority: 5, Difficulty: 3}, ID: id, Task: id, State: task.Pending, Reason: task.ReasonSlot, Trigger: task.ByQueue, QueuedAt: noon}
	if change != nil {
		change(&run)
	}
	return run
}

func running(run *Run) { run.State, run.Reason, run.Round = task.Running, "", 1 }

func TestWhyARunWaits(t *testing.T) {
	limited := map[string]Agent{"first": {Reason: task.ReasonLimit, Until: noon + 1}}
	for name, c := range map[string]struct {
		change         func(*Conditions, *Runs)
		queued, byHand task.Reason
	}{
		"nothing":  {func(*Conditions, *Runs) {}, "", ""},
		"paused":   {func(c *Conditions, _ *Runs) { c.Settings.Paused = true }, task.ReasonHeld, ""},
		"hours":    {func(c *Conditions, _ *Runs) { c.Settings.QueueHours = "22:00-07:00" }, task.ReasonHeld, ""},
		"quitting": {func(c *Conditions, _ *Runs) { c.Quitting = true }, task.ReasonHeld, task.ReasonHeld},
		"no room":  {func(c *Conditions, _ *Runs) { c.NoRoom = true }, task.ReasonHeld, task.ReasonHeld},
		"budget":   {func(c *Conditions, _ *Runs) { c.OverBudget = true }, task.ReasonBudget, task.ReasonBudget},
		"limit":    {func(c *Conditions, _ *Runs) { c.Agents = limited }, task.ReasonLimit, ""},
		"slots":    {func(_ *Conditions, r *Runs) { r.Put(waiting(8, running)); r.Put(waiting(9, running)) }, task.ReasonSlot, ""},
		"folder": {func(_ *Conditions, r *Runs) {
			r.Put(waiting(9, func(run *Run) {
				run.Round, run.Reason, run.WaitUntil, run.Folder = 1, task.ReasonRetry, noon+1, "/shop"
			}))
		}, task.ReasonFolder, task.ReasonFolder},
	} {
		for trigger, want := range map[task.Trigger]task.Reason{task.ByQueue: c.queued, task.ByHand: c.byHand} {
			runs, conditions := New(), usual()
			runs.Put(waiting(1, func(run *Run) { run.Trigger, run.Folder = trigger, "/shop" }))
			c.change(&conditions, runs)
			admission := runs.Under(conditions)
			if got := admission.WaitOf(runs.Get(1)).Reason; got != want || slices.Contains(admission.Ready(), runs.Get(1)) != (want == "") {
				t.Errorf("%s, %s: it waits for %q, want %q; ready: %v", name, trigger, got, want, admission.Ready())
			}
		}
	}
}

func TestRunsStartInTheOrderShown(t *testing.T) {
	runs := New()
	for id, change := range []func(*Run){
		nil,
		func(run *Run) { run.Priority = 9 },
		func(run *Run) { run.Difficulty = 1 },
		func(run *Run) { run.Trigger = task.BySchedule },
		func(run *Run) { run.Trigger, run.Priority = task.ByHand, 1 },
		func(run *Run) { run.QueuedAt = noon.Add(-20 * time.Hour) },
		nil,
	} {
		runs.Put(waiting(int64(id), change))
	}
	var shown, started []int64
	for _, entry := range runs.Under(usual()).Page(ops.Page{}).Waiting {
		shown = append(shown, entry.Run.ID)
	}
	for runs.Len() > 0 {
		next := *runs.Under(usual()).Ready()[0]
		next.State = task.Done
		runs.Put(next)
		started = append(started, next.ID)
	}
	if got := fmt.Sprint(shown, started); got != "[4 3 1 5 2 0 6] [4 3 1 5 2 0 6]" || len(runs.byTask) > 0 {
		t.Errorf("shown and started: %s, with %d tasks remembered", got, len(runs.byTask))
	}
}
