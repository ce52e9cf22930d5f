// Package due acts on the clock: it gives each time that has come its run, and stops runs at
// their deadlines. Which times those are is package timetable's to say.
package due

import (
	"strconv"
	"time"

	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/runs"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
)

const (
	// Tasks fired in one transaction, so that a crowd does not lock callers out.
	fireBatch = 200
	warmUp    = 100 * time.Millisecond
)

// Fire gives every time that has come its run.
func Fire(c *change.Change) error {
	if c.Settings.Paused || c.Quitting {
		return nil
	}
	next, err := c.Tx.NextDue(0)
	if err != nil || next > c.Now || next == 0 {
		expect(c, next)
		return err
	}
	var followers []*store.Task
	for fired, waiting := 0, 0; ; {
		due, err := c.Tx.DueTasks(c.Now, waiting, fireBatch)
		if err != nil {
			return err
		}
		for i := range due {
			t := c.Own(&due[i])
			if !t.Recurs() && len(c.Runs.Of(t.Key)) > 0 {
				waiting++ // a one-shot stays due until the live run has ended
				continue
			}
			if moved, err := runs.CatchUp(c, t); err != nil {
				return err
			} else if moved {
				fired, c.Wake = fired+1, c.Now // it may be due still
				continue
			}
			if err := fire(c, t); err != nil {
				return err
			}
			if fired++; t.Follows() {
				followers = append(followers, t)
			}
		}
		if len(due) < fireBatch {
			break
		} else if fired >= fireBatch {
			c.Wake = c.Now
			break
		}
	}
	// Only now: a task may follow one that was due at the same instant.
	for _, t := range followers {
		if err := runs.ReviewFollower(c, t); err != nil {
			return err
		}
	}
	next, err = c.Tx.NextDue(c.Now)
	expect(c, next)
	return err
}

// expect wakes the engine at a due time, and has a supervisor ready by then.
func expect(c *change.Change, due task.Time) {
	c.Then.Due = due
	c.WakeAt(due)
	c.WakeAt(due.Add(-warmUp))
	c.Then.Warm = due > c.Now && due.Sub(c.Now) <= warmUp
}

func fire(c *change.Change, t *store.Task) error {
	defer c.SaveTask(t)
	spec := c.Resolve(t.Spec)
	due := c.Times(t).Take(&spec, c.Zone, c.Watching)
	if t.Polls() { // a time is then no run, whether it is met, missed or passed over
		if due.Run == 0 {
			return nil
		}
		t.LastTriggeredAt = due.Run
		return polls.Begin(c, t)
	}
	if due.Skipped != 0 {
		if err := passOver(c, t, due.Skipped, task.ReasonUser, message.New("due.skipped"), 0); err != nil {
			return err
		}
	}
	if due.Missed > 0 {
		why := message.New("due.missed-many", due.Missed, moment(c, due.MissedFrom))
		if due.Missed == 1 {
			why = message.New("due.missed-one", moment(c, due.MissedFrom))
		}
		if err := passOver(c, t, due.MissedFrom, task.ReasonMissed, why, due.Missed); err != nil {
			return err
		}
	}
	switch {
	case due.Run == 0:
		return nil
	case c.Runs.ActivityOn(t.Key, 0) == task.Works: // one for an item does other work, and is waited for
		return passOver(c, t, due.Run, task.ReasonOverlap, message.New("due.still-running"), 0)
	case c.Runs.ActivityOn(t.Key, 0) != task.Idle:
		return passOver(c, t, due.Run, task.ReasonOverlap, message.New("due.still-waiting"), 0)
	}
	return runFor(c, t, due.Run, due.Late)
}

// runFor makes the run for a due time, unless that time has had one: the clock may have
// been set back over it.
func runFor(c *change.Change, t *store.Task, at task.Time, late bool) error {
	repeated, err := c.Tx.HasRunFor(t.Key, at)
	if err != nil || repeated && t.Recurs() {
		return err
	} else if repeated {
		at, late = c.Now, false // a one-shot set again for the same instant
	}
	t.LastTriggeredAt = at
	run := runs.New(c, t, task.BySchedule, at)
	if late {
		run.Trigger = task.ByCatchUp
	}
	if t.Follows() {
		run.Reason = task.ReasonAfter
	}
	runs.Enqueue(c, t, run)
	if run.Deadline != 0 && run.Deadline <= c.Now {
		return runs.Stop(c, run.ID, task.ReasonDeadline)
	}
	return nil
}

// passOver records a due time that gets no process.
func passOver(c *change.Change, t *store.Task, at task.Time, reason task.Reason, why message.Phrase, missed int) error {
	if repeated, err := c.Tx.HasRunFor(t.Key, at); err != nil || repeated {
		return err
	}
	run := runs.New(c, t, task.BySchedule, at)
	run.Missed = missed
	return runs.End(c, t, run, task.Skipped, reason, why)
}

// moment gives a time of day, with its date unless that is today's.
func moment(c *change.Change, at task.Time) message.Phrase {
	local, today := at.Std().In(c.Zone), c.Now.Std().In(c.Zone)
	if local.YearDay() == today.YearDay() && local.Year() == today.Year() {
		return message.Plain(local.Format("15:04"))
	}
	return message.New("due.in-month-"+strconv.Itoa(int(local.Month())), local.Day(), local.Format("15:04"))
}
