// Package timetable works out a task's times: which comes next, and what to do about those
// that have come. It does no I/O, and has no clock.
package timetable

import (
	"time"

	"errand/core/schedule"
	"errand/core/task"
)

// Table is the times of a cron expression or an interval.
type Table struct {
	cron  schedule.Cron
	every time.Duration
	zone  *time.Location // nil for an interval
}

// New reads a cron expression or, without one, an interval.
func New(cron string, every task.Duration, zone *time.Location) (t Table, err error) {
	if cron == "" {
		return Table{every: every.Std()}, nil
	}
	t.zone = zone
	t.cron, err = schedule.ParseCron(cron)
	return t, err
}

// Of is the table of a definition that has its defaults. A damaged expression gets one time
// a day, at which its run fails and says why.
func Of(resolved *task.Spec, system *time.Location) Table {
	if resolved.TriggerKind() != task.OnCron {
		return Table{every: resolved.Every.Std()}
	}
	table, err := New(resolved.Cron, 0, Zone(resolved, system))
	if err != nil {
		return Table{every: 24 * time.Hour}
	}
	return table
}

// After gives the time that follows one.
func (t Table) After(at task.Time) task.Time {
	if t.zone == nil {
		return at.Add(t.every)
	}
	return task.At(t.cron.Next(at.Std().In(t.zone)))
}

// Through counts the times from first up to now, and gives the last of them.
func (t Table) Through(first, now task.Time) (last task.Time, count int) {
	if t.zone == nil {
		gap := now.Sub(first)
		return first.Add(gap - gap%t.every), int(gap/t.every) + 1
	}
	for next := first; next != 0 && next <= now; next = t.After(next) {
		last = next
		count++
	}
	return last, count
}

// future gives the first time after now. An interval stays on the grid through anchor.
func (t Table) future(anchor, now task.Time) task.Time {
	if t.zone != nil {
		return t.After(now)
	}
	last, _ := t.Through(min(anchor, now), now)
	return t.After(last)
}

// Zone gives the zone of a definition that has its defaults.
func Zone(resolved *task.Spec, system *time.Location) *time.Location {
	if resolved.Timezone != "" {
		if zone, err := schedule.Zone(resolved.Timezone); err == nil {
			return zone
		}
	}
	return system
}

// Deadline is the first match of a definition's deadline after a time, or 0.
func Deadline(resolved *task.Spec, system *time.Location, at task.Time) task.Time {
	if resolved.Deadline == "" || at == 0 {
		return 0
	}
	table, err := New(resolved.Deadline, 0, Zone(resolved, system))
	if err != nil {
		return 0 // the run will not start; see Check
	}
	return table.After(at)
}

// Check finds a stored expression that can no longer be read.
func Check(spec *task.Spec) error {
	for _, expression := range []string{spec.Cron, spec.Deadline} {
		if _, err := New(expression, 0, nil); err != nil {
			return err
		}
	}
	return nil
}

// Same is true if two definitions name the same times, their zones aside.
func Same(a, b *task.Spec) bool {
	return a.Cron == b.Cron && a.Every == b.Every && Instant(a) == Instant(b)
}

// Instant is a one-shot's time, and 0 for any other task.
func Instant(spec *task.Spec) task.Time {
	at, err := time.Parse(time.RFC3339, spec.At)
	if err != nil {
		return 0
	}
	return max(1, task.At(at))
}
