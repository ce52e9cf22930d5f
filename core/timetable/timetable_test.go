package timetable

import (
	"testing"
	"time"

	"errand/core/task"
)

func at(hour, minute int) task.Time {
	return task.At(time.Date(2027, 3, 1, hour, minute, 0, 0, time.UTC))
}

// begun is a task that was planned at 08:10.
func begun(spec task.Spec) Plan {
	p := Plan{Task: &task.Task{Spec: spec}, Table: Of(&spec, time.UTC), Now: at(8, 10)}
	p.Begin()
	return p
}

const hourly = "0 * * * *"

func TestWhatIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		spec          task.Spec
		now, watching task.Time
		want          Due
		next          task.Time
	}{
		"not yet":       {task.Spec{Cron: hourly}, at(8, 59), 0, Due{}, at(9, 0)},
		"on time":       {task.Spec{Cron: hourly}, at(9, 1), 0, Due{Run: at(9, 0)}, at(10, 0)},
		"not watched":   {task.Spec{Cron: hourly}, at(9, 1), at(9, 1), Due{MissedFrom: at(9, 0), Missed: 1}, at(10, 0)},
		"slept":         {task.Spec{Cron: hourly, Missed: "skip"}, at(11, 30), 0, Due{MissedFrom: at(9, 0), Missed: 3}, at(12, 0)},
		"caught up":     {task.Spec{Cron: hourly, Missed: "once"}, at(11, 30), 0, Due{MissedFrom: at(9, 0), Missed: 2, Run: at(11, 0), Late: true}, at(12, 0)},
		"past deadline": {task.Spec{Cron: hourly, Missed: "once", Deadline: "15 * * * *"}, at(9, 30), 0, Due{MissedFrom: at(9, 0), Missed: 1}, at(10, 0)},
		"interval":      {task.Spec{Every: task.Duration(time.Hour)}, at(10, 10), 0, Due{MissedFrom: at(9, 10), Missed: 1, Run: at(10, 10)}, at(11, 10)},
		"late one-shot": {task.Spec{At: "2027-03-01T09:00:00Z", Missed: "skip"}, at(15, 0), 0, Due{Run: at(9, 0), Late: true}, 0},
	} {
		p := begun(c.spec)
		p.Now = c.now
		if got := p.Take(&c.spec, time.UTC, c.watching); got != c.want || p.Task.NextRunAt != c.next {
			t.Errorf("%s: %+v, next %v; want %+v, next %v", name, got, p.Task.NextRunAt, c.want, c.next)
		}
	}
}

func TestASkipMovesWithTheNextTime(t *testing.T) {
	p := begun(task.Spec{Every: task.Duration(time.Hour)})
	p.Skip()
	p.Now = at(8, 40)
	p.RanByHand()
	p.Now = at(9, 40)
	if due := p.Take(&p.Task.Spec, time.UTC, 0); due != (Due{Skipped: at(9, 40)}) || p.Task.NextRunAt != at(10, 40) {
		t.Errorf("%+v, next %v", due, p.Task.NextRunAt)
	}
}

func TestAnIntervalRejoinsOnItsGrid(t *testing.T) {
	p := begun(task.Spec{Every: task.Duration(time.Hour)})
	p.Now = at(13, 45)
	if p.Rejoin(); p.Task.NextRunAt != at(14, 10) {
		t.Errorf("next %v", p.Task.NextRunAt)
	}
}

func TestOnlyAFutureTimeFollowsTheZone(t *testing.T) {
	p := begun(task.Spec{Cron: "0 12 * * *"})
	p.Table = Of(&p.Task.Spec, time.FixedZone("east", 3600))
	if !p.FollowZone() || p.Task.NextRunAt != at(11, 0) || p.FollowZone() {
		t.Errorf("next %v", p.Task.NextRunAt)
	}
	p.Table, p.Now = Of(&p.Task.Spec, time.UTC), at(11, 30)
	if p.FollowZone() {
		t.Error("an overdue time was dropped")
	}
}
