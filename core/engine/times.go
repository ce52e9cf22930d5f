package engine

import (
	"time"

	"errand/core/schedule"
	"errand/core/store"
	"errand/core/task"
)

// Timetable works out a recurring task's times.
type Timetable struct {
	cron  schedule.Cron
	every time.Duration
	zone  *time.Location
}

// NewTimetable reads a cron expression or, without one, an interval.
func NewTimetable(cron string, every task.Duration, zone *time.Location) (t Timetable, err error) {
	if cron == "" {
		return Timetable{every: every.Std()}, nil
	}
	t.zone = zone
	t.cron, err = schedule.ParseCron(cron)
	return t, err
}

// After gives the time that follows one.
func (t Timetable) After(at task.Time) task.Time {
	if t.zone == nil {
		return at.Add(t.every)
	}
	return task.At(t.cron.Next(at.Std().In(t.zone)))
}

// Through counts the times from first up to now, and gives the last of them.
func (t Timetable) Through(first, now task.Time) (last task.Time, count int) {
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
func (t Timetable) future(anchor, now task.Time) task.Time {
	if t.zone != nil {
		return t.After(now)
	}
	last, _ := t.Through(min(anchor, now), now)
	return t.After(last)
}

// ZoneOf gives the zone of a resolved definition.
func ZoneOf(spec *task.Spec, system *time.Location) *time.Location {
	if spec.Timezone != "" {
		if zone, err := schedule.Zone(spec.Timezone); err == nil {
			return zone
		}
	}
	return system
}

// timetable gives a damaged expression one time a day, at which its run fails and says why.
func (c *Change) timetable(t *store.Task) Timetable {
	zone := c.zone
	if t.Cron != "" {
		spec := c.Resolve(t.Spec)
		zone = ZoneOf(&spec, c.zone)
	}
	table, err := NewTimetable(t.Cron, t.Every, zone)
	if err != nil {
		return Timetable{every: 24 * time.Hour}
	}
	return table
}

// moveNext sets a recurring task's next time. A skip that is waiting moves with it.
func (c *Change) moveNext(t *store.Task, next task.Time) {
	t.NextRunAt = next
	if t.SkipAt != 0 {
		t.SkipAt, t.NextRunAt = next, c.timetable(t).After(next)
	}
}

// firstTime plans a new or changed schedule.
func (c *Change) firstTime(t *store.Task) {
	t.NextRunAt, t.SkipAt = 0, 0
	if t.Recurs() {
		t.NextRunAt = c.timetable(t).After(c.Now)
	} else if at, err := time.Parse(time.RFC3339, t.At); err == nil {
		t.NextRunAt = max(1, task.At(at))
	}
}

// skipToFuture is how a task comes back from a pause or the archive: with no catch-up.
// A one-shot is left as it is, so an overdue one fires.
func (c *Change) skipToFuture(t *store.Task) {
	if t.SkipAt <= c.Now {
		t.SkipAt = 0
	}
	if t.Recurs() && t.NextRunAt <= c.Now {
		anchor := t.LastTriggeredAt
		if anchor == 0 {
			anchor = t.NextRunAt
		}
		t.NextRunAt = c.timetable(t).future(anchor, c.Now)
	}
}

// deadlineAfter is the first match of a definition's deadline after a time, or 0.
func (c *Change) deadlineAfter(spec *task.Spec, at task.Time) task.Time {
	if spec.Deadline == "" || at == 0 {
		return 0
	}
	table, err := NewTimetable(spec.Deadline, 0, ZoneOf(spec, c.zone))
	if err != nil {
		return 0 // the run will not start; see whyUnreadable
	}
	return table.After(at)
}

// clock words a time for a message.
func (c *Change) clock(at task.Time) string {
	local, today := at.Std().In(c.zone), c.Now.Std().In(c.zone)
	if local.YearDay() == today.YearDay() && local.Year() == today.Year() {
		return local.Format("15:04")
	}
	return local.Format("2 Jan 15:04")
}
