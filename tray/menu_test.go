package tray

import (
	"fmt"
	"testing"
	"time"

	"errand/assets"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func TestTheIconShowsWhatMattersMost(t *testing.T) {
	for _, c := range []struct {
		status         ops.Status
		icon, headline string
	}{
		{ops.Status{}, "errand", "Nothing is running"},
		{ops.Status{Paused: true, Waiting: 2}, "paused", "Paused · 2 waiting"},
		{ops.Status{Paused: true, Running: 1}, "running", "Paused · 1 running"},
		{ops.Status{Running: 1, NeedsYou: 2}, "attention", "2 need you · 1 running"},
		{ops.Status{Problem: "the disk is full"}, "attention", "Cannot save"},
	} {
		s := overview{Status: c.status, language: english}
		if s.icon() != c.icon || s.headline() != c.headline {
			t.Errorf("%+v shows %s and %q", c.status, s.icon(), s.headline())
		}
		for _, format := range []string{".png", ".ico"} {
			if len(assets.Icon("tray/"+s.icon()+format)) == 0 {
				t.Errorf("%s%s is empty", s.icon(), format)
			}
		}
	}
}

func TestTheMenuKeepsItsShape(t *testing.T) {
	full := overview{Status: ops.Status{Running: 50, Quitting: true}, language: chinese}
	said := ops.Remarks(message.Plain("so"))
	full.Slept, full.Tonight.Remark = &ops.Slept{Remark: said}, said
	for i := range 50 {
		full.Tonight.Obstacles = append(full.Tonight.Obstacles, ops.Obstacle{Remark: said, Fix: said})
		run := task.Run{ID: int64(i), Task: fmt.Sprint(i)}
		full.today.Failures, full.today.Running = append(full.today.Failures, run), append(full.today.Running, run)
		full.today.Recent = append(full.today.Recent, task.Run{ID: int64(100 + i), Task: "recent"})
		full.today.Upcoming = append(full.today.Upcoming, ops.Upcoming{Name: run.Task})
	}
	empty, crowded := (&overview{language: english}).menu(), full.menu()
	if len(empty) != len(crowded) {
		t.Fatalf("the menu grew from %d entries to %d", len(empty), len(crowded))
	}
	for i, e := range crowded {
		if e.separator != empty[i].separator || e.checkbox != empty[i].checkbox || (e.label == "") != e.separator {
			t.Errorf("entry %d is %+v when empty and %+v when full", i, empty[i], e)
		}
	}
}

func TestTimesAreInTheUsersZoneAndNeedNoClock(t *testing.T) {
	now := time.Date(2027, 3, 1, 20, 0, 0, 0, time.FixedZone("", 8*3600))
	for ahead, want := range map[time.Duration][2]string{
		5 * time.Hour: {"Tue 01:00", "周二 01:00"}, -24 * time.Hour: {"Sun 20:00", "周日 20:00"}, 7 * 24 * time.Hour: {"Mar 8", "3月8日"},
		366 * 24 * time.Hour: {"Mar 1, 2028", "2028年3月1日"},
	} {
		at := task.At(now.Add(ahead))
		if got := [2]string{moment(english, at, now), moment(chinese, at, now)}; got != want {
			t.Errorf("%s ahead reads %q", ahead, got)
		}
	}
}

func TestMenuLabelsKeepShortcutMarks(t *testing.T) {
	for system, want := range map[string]string{"linux": "a__b & c", "windows": "a_b && c", "darwin": "a_b & c"} {
		if got := menuLabel(system, "a_b & c"); got != want {
			t.Errorf("%s gets %q", system, got)
		}
	}
}
