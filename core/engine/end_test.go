//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"errand/core/ops"
	"errand/core/task"
)

func TestAFrequentCommandNotifiesOfChanges(t *testing.T) {
	w := newWorld(t)
	w.add("a", "every", "1h", "command", "test ! -e broken", "workdir", w.dir)
	w.reach("03-01 09:00")
	w.reach("03-01 10:00")
	w.expectNotices("ended a done")
	w.release("broken")
	w.reach("03-01 11:00")
	w.reach("03-01 12:00")
	w.expectNotices("ended a failed")
	w.reach("03-02 11:00")
	w.expectNotices("ended a failed")
	if today := do(w, ops.AppToday, ops.None{}); len(today.Failures) != 1 || w.status().NeedsYou != 1 {
		t.Errorf("failures: %+v", today.Failures)
	}
	_ = os.Remove(filepath.Join(w.dir, "broken"))
	w.reach("03-02 12:00")
	w.expectNotices("ended a done")
	if got := w.task("a").Recent; got != "ddffsfd" || w.status().NeedsYou != 0 {
		t.Errorf("recent %q, %d need you", got, w.status().NeedsYou)
	}
}

func TestNotifyRules(t *testing.T) {
	w := newWorld(t)
	w.set("max-concurrent", 1)
	w.add("always")
	w.add("fine", "notify", "failure")
	w.add("broken", "notify", "failure", "command", "false")
	w.add("quiet", "notify", "never", "command", "false")
	w.addAgent("nothing", "echo STATUS: nothing", "cron", "0 9 * * *")
	w.rest()
	w.reach("03-01 09:00")
	w.expect("nothing", "done:nothing 03-01 09:00")
	w.expectNotices("ended always done", "ended broken failed")
}

func TestARecurringAgentPausesItselfAfterFiveFailures(t *testing.T) {
	w := newWorld(t)
	w.addAgent("a", "exit 1", "every", "1h", "notify", "never")
	for _, hour := range []string{"09", "10", "11", "12", "13", "14"} {
		w.reach("03-01 " + hour + ":00")
	}
	if got := w.task("a"); !got.Paused || got.Recent != "fffff" || !strings.Contains(got.LastRun.Message, "paused itself") {
		t.Errorf("%+v %+v", got.Task, got.LastRun)
	}
	w.expectNotices("paused a")
}

func TestAnUnusuallyLongCommandRaisesANotice(t *testing.T) {
	w := newWorld(t)
	w.addHeld("a", "cron", "0 9 * * *", "notify", "failure")
	w.release("a")
	w.reach("03-01 09:00")
	_ = os.Remove(filepath.Join(w.dir, "a"))
	w.jump("03-02 09:00")
	w.pass(5)
	w.jump("03-02 17:00") // asleep
	w.expectNotices()
	w.pass(30)
	w.expectNotices("slow a")
}

func TestAHungGateRaisesANotice(t *testing.T) {
	w := newWorld(t)
	w.add("a", "onlyIf", w.held("a"))
	w.pass(119)
	w.expectNotices()
	w.pass(2)
	w.expectNotices("slow a")
}

func TestPruningAndDeletingRemoveFiles(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 2)
	w.add("a", "cron", "@yearly")
	folders := func(want int) {
		t.Helper()
		for end := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
			if entries, _ := os.ReadDir(w.home.Path("runs")); len(entries) == want {
				return
			} else if time.Now().After(end) {
				t.Fatalf("%d run folders, want %d", len(entries), want)
			}
		}
	}
	for range 5 {
		w.run("a")
		do(w, ops.RunMarkRead, ops.ReadMark{All: true})
	}
	w.expect("a", "done", "done")
	folders(2)
	w.addHeld("b")
	do(w, ops.TaskBatch, ops.Batch{Action: "delete", Names: []string{"a", "b"}})
	folders(0)
	if s := w.status(); s.Tasks+s.Running+s.Unread != 0 {
		t.Errorf("%+v", s)
	}
	if day := do(w, ops.RunStats, ops.StatsQuery{Days: 1}).Days[0]; day.Done != 5 || day.Stopped != 1 {
		t.Errorf("the totals should outlive the runs: %+v", day)
	}
}

func TestAutoArchiveOnlyWhenDone(t *testing.T) {
	w := newWorld(t)
	w.set("auto-archive", true)
	w.add("fine")
	w.add("broken", "command", "false")
	w.add("recurs", "every", "1h")
	w.reach("03-01 09:00")
	for name, want := range map[string]bool{"fine": true, "broken": false, "recurs": false} {
		if got := w.task(name).Archived; got != want {
			t.Errorf("%s: archived is %v", name, got)
		}
	}
}

func TestDigestCoversWhatIsNew(t *testing.T) {
	w := newWorld(t)
	w.add("fine", "every", "1h")
	w.add("broken", "command", "false")
	w.reach("03-01 09:00")
	w.reach("03-01 10:00")
	if d := do(w, ops.AppDigest, ops.DigestQuery{}); len(d.NeedsYou) != 1 || len(d.Done) != 1 || d.Done[0].Count != 2 {
		t.Errorf("%+v", d)
	}
	w.reach("03-01 11:00")
	if d := do(w, ops.AppDigest, ops.DigestQuery{}); len(d.NeedsYou) != 0 || d.Done[0].Count != 1 {
		t.Errorf("second look: %+v", d)
	}
	var done, due int
	for _, hour := range do(w, ops.AppToday, ops.None{}).Hours {
		done, due = done+hour.Done, due+hour.Due
	}
	if done != 3 || due != 23 {
		t.Errorf("the timeline has %d done and %d due", done, due)
	}
}

func TestASlowCommandIsNoticedWithACheckAndAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.addHeld("a", "cron", "0 9 * * *", "notify", "failure", "check", "true")
	w.release("a")
	w.reach("03-01 09:00")
	_ = os.Remove(filepath.Join(w.dir, "a"))
	w.jump("03-02 09:00")
	w.stop()
	w.start()
	w.pass(30)
	w.until("the notice", func() bool { return w.task("a").LastRun.Message != "" })
	w.expectNotices("slow a")
}

func TestOneNoticeForEachSignOut(t *testing.T) {
	w := newWorld(t)
	const script = `read -r prompt; if [ -e signed-in ]; then echo '{"type":"result","result":"STATUS: done"}'
		else echo '{"type":"result","is_error":true,"api_error_status":401,"result":"No"}'; fi`
	program := filepath.Join(w.dir, "claude")
	if err := os.WriteFile(program+".sh", []byte("#!/bin/sh\n"+script), 0o600); err != nil {
		t.Fatal(err)
	}
	w.sh(w.dir, "install claude.sh claude") // a file that this process wrote may be busy when it is run
	w.set("agents.claude.command", program, "access", "full", "notify", "failure")
	for _, name := range []string{"a", "b", "c"} {
		do(w, ops.TaskCreate, ops.NewTask{Task: pairs("name", name, "prompt", "work", "workdir", w.dir, "check", "true")})
	}
	w.until("the first failure", func() bool { return w.task("a").LastRun.State == task.Failed })
	do(w, ops.TaskRun, ops.RunRequest{Name: "b"}) // by hand, it does not wait
	w.until("the second", func() bool { return w.task("b").LastRun.State == task.Failed })
	w.expect("c", "pending:held")
	w.expectNotices("ended a failed")
	w.release("signed-in")
	w.run("a")
	w.expect("b", "failed:auth", "done:verified")
	w.expect("c", "done:verified")
	_ = os.Remove(filepath.Join(w.dir, "signed-in"))
	w.run("b")
	w.expectNotices("ended b failed")
}
