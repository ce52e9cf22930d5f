//go:build unix

package engine_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"errand/core/ops"
	"errand/core/schedule"
	"errand/core/task"
)

func TestIntervalKeepsItsGrid(t *testing.T) {
	w := newWorld(t)
	w.add("a", "every", "10m")
	w.reach("03-01 08:09:59")
	w.expect("a")
	w.reach("03-01 08:10:25")
	w.expectNext("a", "03-01 08:20")
	w.reach("03-01 08:55")
	w.expect("a", "done 03-01 08:10", "skipped:missed×3 03-01 08:20", "done 03-01 08:50")
	w.expectNext("a", "03-01 09:00")
	w.run("a")
	w.expectNext("a", "03-01 09:05")
	do(w, ops.TaskSetNext, ops.NextTime{Name: "a", At: w.time("03-01 12:01")})
	w.reach("03-01 12:01")
	w.expectNext("a", "03-01 12:11")
}

func TestWallClockRulesWhenItGainsHours(t *testing.T) {
	w := newWorld(t)
	w.jump("03-01 20:00")
	w.add("a", "cron", "0 1 * * *")
	w.reach("03-01 23:00")
	w.expect("a")
	w.reach("03-02 01:00")
	w.expect("a", "done 03-02 01:00")
	if got := w.runs("a")[0].Trigger; got != task.BySchedule {
		t.Errorf("trigger %s", got)
	}
}

func TestThreeDaysAsleepWithOneSlot(t *testing.T) {
	w := newWorld(t)
	w.set("max-concurrent", 1)
	for i := range 5 {
		w.addHeld(fmt.Sprint("t", i), "cron", "0 9 * * *")
	}
	w.jump("03-04 08:00")
	for i := range 5 {
		name := fmt.Sprint("t", i)
		if s := w.status(); s.Running != 1 || s.Waiting != 4-i {
			t.Fatalf("before %s: %d running and %d waiting", name, s.Running, s.Waiting)
		}
		w.release(name)
		do(w, ops.RunWait, ops.RunRef{Name: name})
		w.expect(name, "skipped:missed×2 03-01 09:00", "done 03-03 09:00")
	}
}

func TestMissedTimesThatDoNotRun(t *testing.T) {
	w := newWorld(t)
	w.add("skips", "cron", "0 9 * * *", "missed", "skip")
	w.add("too-late", "cron", "0 9 * * *", "deadline", "0 12 * * *")
	w.add("in-time", "cron", "0 9 * * *", "deadline", "0 21 * * *")
	w.reach("03-02 13:00")
	w.expect("skips", "skipped:missed×2 03-01 09:00")
	w.expect("too-late", "skipped:missed×2 03-01 09:00")
	w.expect("in-time", "skipped:missed×1 03-01 09:00", "done 03-02 09:00")
}

func TestATimeWhileNotRunningIsMissed(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "0 9 * * *", "missed", "skip")
	w.stop()
	w.now.Store(int64(w.time("03-01 09:00:05")))
	w.start()
	w.expect("a", "skipped:missed×1 03-01 09:00")
}

func TestOverlap(t *testing.T) {
	w := newWorld(t)
	w.addHeld("a", "every", "1m")
	w.jump("03-01 08:01")
	w.jump("03-01 08:02")
	w.expect("a", "running 03-01 08:01", "skipped:overlap 03-01 08:02")
	if row := do(w, ops.TaskRows, ops.TaskQuery{}).Rows[0]; row.State != task.Running {
		t.Errorf("the list shows %s", row.State)
	}
	w.release("a")
	if run := do(w, ops.RunWait, ops.RunRef{Name: "a"}); run.State != task.Done {
		t.Errorf("wait gave %+v", run)
	}
}

func TestOneShot(t *testing.T) {
	w := newWorld(t)
	w.add("late", "at", "2060-03-01T09:00", "missed", "skip", "command", "false")
	w.add("by-hand", "at", "2060-03-01T09:00")
	w.run("by-hand")
	w.reach("03-05 00:00")
	w.expect("late", "failed:exit 03-01 09:00")
	w.expect("by-hand", "done")
	for _, name := range []string{"late", "by-hand"} {
		if got := w.task(name); !got.Archived || !got.LastRun.Unread {
			t.Errorf("%s: archived %v, unread %v", name, got.Archived, got.LastRun.Unread)
		}
	}
	w.apply(ops.TaskRestore, "late")
	w.expectNext("late", "none")
	refused(w, ops.TaskSkip, ops.Name{Name: "late"}, task.Conflict, "does not recur")
}

func TestOneShotStaysDueDuringARun(t *testing.T) {
	w := newWorld(t)
	w.addHeld("a")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "a", Task: task.Patch{"at": "2060-03-01T09:00"}})
	w.jump("03-01 09:00")
	w.expect("a", "running")
	w.release("a")
	w.rest()
	w.expect("a", "done", "done 03-01 09:00")
}

func TestPauseAndArchiveDoNotCatchUp(t *testing.T) {
	for _, pair := range [][2]ops.Op[ops.Name, task.Task]{{ops.TaskPause, ops.TaskResume}, {ops.TaskArchive, ops.TaskRestore}} {
		t.Run(pair[0].Name, func(t *testing.T) {
			w := newWorld(t)
			w.add("every", "every", "25m")
			w.add("cron", "cron", "0 9 * * *")
			w.add("once", "at", "2060-03-01T09:00")
			w.reach("03-01 08:25")
			for _, name := range []string{"every", "cron", "once"} {
				w.apply(pair[0], name)
			}
			w.reach("03-01 10:00")
			w.expectNext("every", "03-01 08:50")
			for _, name := range []string{"every", "cron", "once"} {
				w.apply(pair[1], name)
			}
			w.rest()
			w.expect("every", "done 03-01 08:25")
			w.expectNext("every", "03-01 10:05")
			w.expect("cron")
			w.expectNext("cron", "03-02 09:00")
			w.expect("once", "done 03-01 09:00")
		})
	}
}

func TestPauseAll(t *testing.T) {
	w := newWorld(t)
	w.add("timed", "every", "1h")
	w.set("paused", true)
	w.add("queued")
	w.add("by-hand")
	w.run("by-hand")
	w.reach("03-01 10:00:10")
	w.expect("timed")
	w.expect("queued", "pending:held")
	w.expect("by-hand", "done")
	w.set("paused", false)
	w.rest()
	w.expect("timed", "skipped:missed×1 03-01 09:00", "done 03-01 10:00")
	w.expect("queued", "done")
}

func TestSkipOnceAndUndo(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "0 9 * * *")
	w.apply(ops.TaskSkip, "a")
	w.expectNext("a", "03-02 09:00")
	w.apply(ops.TaskUnskip, "a")
	w.expectNext("a", "03-01 09:00")
	w.apply(ops.TaskSkip, "a")
	w.reach("03-01 09:00")
	refused(w, ops.TaskUnskip, ops.Name{Name: "a"}, task.Conflict, "not skipping")
	w.reach("03-02 09:00")
	w.expect("a", "skipped:user 03-01 09:00", "done 03-02 09:00")
	refused(w, ops.TaskSetNext, ops.NextTime{Name: "a", At: w.time("04-01 00:00")}, task.Conflict, "interval or one-shot")
}

func TestClockSetBack(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "0 9 * * *")
	w.reach("03-01 09:00")
	w.reach("03-01 08:30")
	w.reach("03-01 09:00")
	w.expect("a", "done 03-01 09:00")

	// A clock that was months ahead must not leave the task silent until then.
	w.reach("09-01 09:00")
	w.reach("03-01 08:00")
	w.reach("03-01 09:00")
	w.expectNext("a", "03-02 09:00")
	w.reach("03-02 09:00") // this time has its record already
	w.reach("03-03 09:00")
	w.expect("a", "done 03-01 09:00", "skipped:missed×183 03-02 09:00", "done 09-01 09:00", "done 03-03 09:00")
}

func TestSystemZoneChanges(t *testing.T) {
	w := newWorld(t)
	w.add("follows", "cron", "0 9 * * *")
	w.add("fixed", "cron", "0 9 * * *", "timezone", "UTC")
	w.setZone("America/New_York")
	w.expectNext("follows", "03-01 09:00")
	w.expectNext("fixed", "03-01 04:00")
	w.stop()
	w.zone.Store(time.FixedZone("Local", 9*3600))
	w.start()
	w.expectNext("follows", "03-02 09:00")
}

func TestTheDefaultZoneReachesStoredTasks(t *testing.T) {
	w := newWorld(t)
	w.set("workspaces.shop", w.dir)
	w.add("plain", "cron", "0 9 * * *")
	w.add("in-shop", "cron", "0 9 * * *", "workdir", "shop")
	w.set("timezone", "America/New_York")
	w.set("workspaces.shop.timezone", "Asia/Tokyo")
	w.expectNext("plain", "03-01 14:00")
	w.expectNext("in-shop", "03-02 00:00")
}

func TestDeadline(t *testing.T) {
	w := newWorld(t)
	w.addHeld("running", "cron", "0 9 * * *", "deadline", "0 10 * * *")
	w.addAgent("first", w.held("first"), "cron", "0 9 * * *", "workdir", w.dir)
	w.addAgent("waiting", "true", "cron", "0 9 * * *", "workdir", w.dir, "deadline", "0 10 * * *")
	w.jump("03-01 09:00")
	w.jump("03-01 14:00")
	do(w, ops.RunWait, ops.RunRef{Name: "running"})
	w.expect("running", "stopped:deadline 03-01 09:00")
	w.expect("waiting", "stopped:deadline 03-01 09:00")
}

func TestRetriesBackOff(t *testing.T) {
	w := newWorld(t)
	w.add("a", "command", "false", "maxAttempts", 3)
	for _, until := range []string{"03-01 08:00:30", "03-01 08:01:30"} {
		w.rest()
		if run := w.runs("a")[0]; run.Reason != task.ReasonRetry || run.WaitUntil != w.time(until) {
			t.Fatalf("want a retry at %s: %+v", until, run)
		}
		w.stop() // the wait is stored
		w.start()
		w.jump(until)
	}
	w.rest()
	if run := w.runs("a")[0]; run.Reason != task.ReasonExit || run.Attempts != 3 {
		t.Errorf("%+v", run)
	}
}

// The expected times come from looking at every half hour of the year on the zone's wall clock.
func TestAYearOfSchedules(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 1000)
	start, gone := w.time("03-01 08:00").Std(), t.TempDir()
	end := start.AddDate(1, 0, 0)
	want := map[string][]task.Time{}
	for i, name := range []string{"UTC", "America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"} {
		zone, _ := schedule.Zone(name)
		for _, hour := range []int{0, 1, 2} {
			key := fmt.Sprint("z", i, "-", hour)
			w.add(key, "cron", fmt.Sprintf("30 %d * * SUN", hour), "timezone", name, "workdir", gone)
			fired := ""
			for at := start; at.Before(end); at = at.Add(30 * time.Minute) {
				local := at.In(zone)
				if day := local.Format(time.DateOnly); local.Weekday() == time.Sunday && day != fired && local.Hour()*60+local.Minute() >= hour*60+30 {
					fired, want[key] = day, append(want[key], task.At(at))
				}
			}
		}
	}
	w.add("interval", "every", "100h", "workdir", gone)
	for at := start.Add(100 * time.Hour); at.Before(end); at = at.Add(100 * time.Hour) {
		want["interval"] = append(want["interval"], task.At(at))
	}
	if err := os.Remove(gone); err != nil { // so that a thousand runs need no processes
		t.Fatal(err)
	}
	for {
		next, err := w.engine.Store.NextDue(0)
		if err != nil || !next.Std().Before(end) {
			break
		}
		w.now.Store(int64(next))
		w.engine.Tick()
		w.rest()
	}
	for name, times := range want {
		var got []task.Time
		for _, run := range w.runs(name) {
			if run.Reason == task.ReasonSpawn && run.Trigger == task.BySchedule {
				got = append(got, run.ScheduledFor)
			}
		}
		if len(times) < 52 || !slices.Equal(got, times) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, times)
		}
	}
}
