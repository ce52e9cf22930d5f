package timetable

import (
	"time"

	"errand/core/task"
)

// LateLimit is how late a time may be noticed before it counts as slept through. It is well
// above the engine's longest nap.
const LateLimit = time.Minute

// Due is what has become of a task's times up to now. A time that does not apply is 0.
type Due struct {
	Skipped    task.Time // the user skipped it
	MissedFrom task.Time // the first of those that get no run
	Missed     int       // and how many they are
	Run        task.Time // the one that gets a run
	Late       bool      // which is then a catch-up
}

// Take uses up the times that have come. Those before watching were not seen coming.
func (p Plan) Take(resolved *task.Spec, system *time.Location, watching task.Time) (due Due) {
	t := p.Task
	due.Skipped, t.SkipAt = t.SkipAt, 0
	first := t.NextRunAt
	if first == 0 || first > p.Now {
		return due
	}
	if !t.Recurs() {
		t.NextRunAt, due.Run, due.Late = 0, first, p.isLate(first, watching)
		return due
	}
	latest, count := p.Table.Through(first, p.Now)
	t.NextRunAt = p.Table.After(latest)
	late, deadline := p.isLate(latest, watching), Deadline(resolved, system, latest)
	if !late || resolved.Missed == "once" && (deadline == 0 || deadline > p.Now) {
		due.Run, due.Late = latest, late
		count--
	}
	if count > 0 {
		due.MissedFrom, due.Missed = first, count
	}
	return due
}

func (p Plan) isLate(at, watching task.Time) bool { return at < watching || p.Now.Sub(at) > LateLimit }
