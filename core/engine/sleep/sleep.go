// Package sleep gathers what package power decides by, and books the machine's sleep.
package sleep

import (
	"cmp"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/signin"
	"errand/core/power"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// Work is what there is to do at a time, by what the last pass found.
func Work(m *change.Memory, now task.Time, zone *time.Location) power.Work {
	return power.Work{Admission: m.Runs.Under(m.Conditions(now, zone)), Supply: m.Supply, Running: m.Runs.Running() > 0, NextDue: m.AgentDue}
}

// Foresee says whether the queue would admit the run that an agent task is to get. A follower's is taken to come with the first due time.
func Foresee(m *change.Memory, w power.Work, t *store.Task) power.Due {
	spec, at := m.Resolve(t.Spec), cmp.Or(t.NextRunAt, w.NextDue)
	run := queue.Run{
		Ticket: queue.Ticket{IsAgent: true, Fallback: spec.Fallback},
		State:  task.Pending, Reason: task.ReasonSlot, Trigger: task.ByQueue, Agent: spec.Agent, WaitUntil: at,
	}
	if t.Scheduled() && !t.Polls() { // the others' runs go through the queue
		run.Trigger, run.Deadline = task.BySchedule, timetable.Deadline(&spec, w.Zone, at)
	}
	return power.Due{At: at, Prospect: w.ProspectOf(run, signin.Account(m, spec))}
}

// Overslept is true if the engine has not looked at the clock for longer than it ever naps.
func Overslept(m *change.Memory, now task.Time) bool {
	return m.LastSeen != 0 && now.Sub(m.LastSeen) > timetable.LateLimit
}

// Notice comes first in a change, while memory is still as it was when the machine fell asleep.
func Notice(c *change.Change) {
	if !Overslept(c.Memory, c.Now) {
		return
	}
	if loss, lost := Work(c.Memory, c.LastSeen, c.Zone).Lost(c.Now); lost {
		c.SaveLoss(loss)
	}
	AwaitNetwork(c)
}

// AwaitNetwork holds agents back for a machine that has just woken.
func AwaitNetwork(c *change.Change) {
	c.NetworkBy, c.Then.Woke = c.Now.Add(power.NetworkPatience), true
}

// NoteNextDue comes last in a change, when the times that have come are used up.
func NoteNextDue(c *change.Change) (err error) {
	since := c.Now // a one-shot stays due while its last run lives, and is then that run's affair
	if c.Settings.Paused {
		since = 0
	}
	c.AgentDue, err = c.Tx.NextAgentDue(since)
	return err
}
