package engine

import (
	"cmp"
	"fmt"
	"time"

	"errand/core/store"
	"errand/core/task"
)

const (
	// A time noticed later than this was slept through. It is well above longestNap.
	lateLimit = time.Minute
	// A clock set back by more than this was wrong before, so times planned by it are void.
	// After a smaller step the stored times stand, and nothing runs twice.
	correction = 3 * time.Hour
	// Tasks fired in one transaction, so that a crowd does not lock callers out.
	fireBatch = 200
	warmUp    = 100 * time.Millisecond
)

// followClock replans after the clock was corrected or the system changed zone.
func (c *Change) followClock() error {
	if c.lastPass == 0 || c.lastPass.Sub(c.Now) > correction {
		tasks, err := c.Tx.TasksPlannedAfter(c.Now.Add(correction))
		if err != nil {
			return err
		}
		for i := range tasks {
			t := c.own(&tasks[i])
			t.LastTriggeredAt, t.UpdatedAt = min(t.LastTriggeredAt, c.Now), min(t.UpdatedAt, c.Now)
			c.moveNext(t, c.timetable(t).After(c.Now))
			c.saveTask(t)
		}
	}
	c.watching = min(c.watching, c.Now)
	// The offset on a fixed day tells zones apart where the system gives no name.
	zone := c.zone.String() + time.Unix(1.8e9, 0).In(c.zone).Format(" -0700")
	if zone == c.plannedZone {
		return nil
	}
	c.plannedZone, c.today = zone, 0
	c.Tx.Save(keyZone, zone)
	return c.Tx.EachTask(func(t *store.Task) error {
		c.replanCron(c.own(t))
		return nil
	})
}

// replanCron works a cron task's next time out afresh. One that is overdue is left for
// fireDue to account for.
func (c *Change) replanCron(t *store.Task) {
	planned := cmp.Or(t.SkipAt, t.NextRunAt)
	if t.Cron == "" || planned <= c.Now {
		return
	}
	if next := c.timetable(t).After(c.Now); next != planned {
		c.moveNext(t, next)
		c.saveTask(t)
	}
}

// fireDue gives every time that has come its run.
func (c *Change) fireDue() error {
	if c.Settings().Paused || c.quitting {
		return nil
	}
	next, err := c.Tx.NextDue(0)
	if err != nil || next > c.Now || next == 0 {
		c.expect(next)
		return err
	}
	var followers []*store.Task
	for fired, waiting := 0, 0; ; {
		due, err := c.Tx.DueTasks(c.Now, waiting, fireBatch)
		if err != nil {
			return err
		}
		for i := range due {
			t := c.own(&due[i])
			if !t.Recurs() && len(c.runs.Of(t.Key)) > 0 {
				waiting++ // a one-shot stays due until the live run has ended
				continue
			}
			if err := c.fire(t); err != nil {
				return err
			}
			if fired++; len(t.After) > 0 {
				followers = append(followers, t)
			}
		}
		if len(due) < fireBatch {
			break
		} else if fired >= fireBatch {
			c.wake = c.Now
			break
		}
	}
	// Only now: a task may follow one that was due at the same instant.
	for _, t := range followers {
		if err := c.reviewFollower(t); err != nil {
			return err
		}
	}
	next, err = c.Tx.NextDue(c.Now)
	c.expect(next)
	return err
}

// expect wakes the engine at a due time, and has a supervisor ready by then.
func (c *Change) expect(due task.Time) {
	c.wakeAt(due)
	c.wakeAt(due.Add(-warmUp))
	if due > c.Now && due.Sub(c.Now) <= warmUp {
		c.afterCommit(func() { c.workers.Go(func() { c.launcher.Warm(c.Home.Spare()) }) })
	}
}

func (c *Change) fire(t *store.Task) error {
	defer c.saveTask(t)
	if at := t.SkipAt; at != 0 {
		t.SkipAt = 0
		if err := c.passOver(t, at, task.ReasonUser, "You skipped this time.", 0); err != nil {
			return err
		}
	}
	first := t.NextRunAt
	if first == 0 || first > c.Now {
		return nil
	}
	if !t.Recurs() {
		t.NextRunAt = 0
		return c.runFor(t, first)
	}
	table := c.timetable(t)
	latest, count := table.Through(first, c.Now)
	t.NextRunAt = table.After(latest)

	spec := c.Resolve(t.Spec)
	deadline := c.deadlineAfter(&spec, latest)
	runLatest := c.onTime(latest) || spec.Missed == "once" && (deadline == 0 || deadline > c.Now)
	if runLatest {
		count--
	}
	if count > 0 {
		message := fmt.Sprintf("%d times from %s on were missed while the machine slept or Errand was paused or not running.", count, c.clock(first))
		if count == 1 {
			message = fmt.Sprintf("1 time, at %s, was missed while the machine slept or Errand was paused or not running.", c.clock(first))
		}
		if err := c.passOver(t, first, task.ReasonMissed, message, count); err != nil {
			return err
		}
	}
	switch {
	case !runLatest:
		return nil
	case c.IsRunning(t.Key):
		return c.passOver(t, latest, task.ReasonOverlap, "The previous run had not ended; space the schedule out or set a timeout.", 0)
	case len(c.runs.Of(t.Key)) > 0:
		return c.passOver(t, latest, task.ReasonOverlap, "The previous run was still waiting; see the queue for the cause, or stop that run.", 0)
	}
	return c.runFor(t, latest)
}

func (c *Change) onTime(at task.Time) bool { return at >= c.watching && c.Now.Sub(at) <= lateLimit }

// runFor makes the run for a due time, unless that time has had one: the clock may have
// been set back over it.
func (c *Change) runFor(t *store.Task, at task.Time) error {
	repeated, err := c.Tx.HasRunFor(t.Key, at)
	if err != nil || repeated && t.Recurs() {
		return err
	} else if repeated {
		at = c.Now // a one-shot set again for the same instant
	}
	t.LastTriggeredAt = at
	run := c.newRun(t, task.BySchedule, at)
	if !c.onTime(at) {
		run.Trigger = task.ByCatchUp
	}
	if len(t.After) > 0 {
		run.Reason = task.ReasonAfter
	}
	c.enqueue(t, run)
	if run.Deadline != 0 && run.Deadline <= c.Now {
		return c.stopRun(run.ID, task.ReasonDeadline)
	}
	return nil
}

// passOver records a due time that gets no process.
func (c *Change) passOver(t *store.Task, at task.Time, reason task.Reason, message string, missed int) error {
	if repeated, err := c.Tx.HasRunFor(t.Key, at); err != nil || repeated {
		return err
	}
	run := c.newRun(t, task.BySchedule, at)
	run.Missed = missed
	return c.end(t, run, task.Skipped, reason, message)
}

// enforceDeadlines stops what is past its deadline, also if that moment was slept through.
func (c *Change) enforceDeadlines() error {
	for run := range c.runs.Active() {
		if run.Deadline != 0 && run.Deadline <= c.Now && run.Stop == "" {
			if err := c.stopRun(run.ID, task.ReasonDeadline); err != nil {
				return err
			}
		}
	}
	return nil
}
