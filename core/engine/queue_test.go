//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func (w *world) queue() (names []string) {
	for _, waiting := range do(w, ops.QueueList, ops.Page{}).Waiting {
		names = append(names, waiting.Run.Task)
	}
	return names
}

func TestQueueRunsInTheOrderThatItShows(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false, "max-concurrent", 1)
	add := func(name string, fields ...any) {
		w.add(name, append([]any{"command", "echo " + name + " >>order", "shell", true, "workdir", w.dir}, fields...)...)
	}
	add("old", "priority", 4)
	w.jump("03-06 08:00")
	add("low", "priority", 1)
	add("first")
	add("second")
	add("easy", "difficulty", 1)
	add("urgent", "priority", 10, "difficulty", 5)
	want := []string{"urgent", "old", "easy", "first", "second", "low"}
	if got := w.queue(); !slices.Equal(got, want) {
		t.Errorf("the queue shows %q", got)
	}
	if got := do(w, ops.QueueList, ops.Page{Offset: 1, Limit: 1}).Waiting[0].Score; got != (ops.Score{Priority: 250, Difficulty: 30, Age: 96, Total: 376}) {
		t.Errorf("score %+v", got)
	}
	w.set("difficulty-bias", "hard-first", "age-weight", 0)
	if got := w.queue(); !slices.Equal(got, []string{"urgent", "first", "second", "easy", "old", "low"}) {
		t.Errorf("hard first, the queue shows %q", got)
	}
	w.set("difficulty-bias", nil, "age-weight", nil, "dispatch", true)
	w.rest()
	if got, _ := os.ReadFile(filepath.Join(w.dir, "order")); !slices.Equal(strings.Fields(string(got)), want) {
		t.Errorf("they ran as %q", got)
	}
}

func TestWhoNeedsASlot(t *testing.T) {
	w := newWorld(t)
	w.set("max-concurrent", 1)
	w.addHeld("hog")
	w.addHeld("queued", "priority", 10)
	w.addHeld("timed", "cron", "0 9 * * *")
	w.addAgent("agent", w.held("agent"), "cron", "0 9 * * *", "priority", 1)
	w.addHeld("manual")
	do(w, ops.TaskRun, ops.RunRequest{Name: "manual"})
	w.jump("03-01 09:00")
	w.expect("timed", "running 03-01 09:00")
	w.expect("manual", "running")
	w.expect("agent", "pending:slot 03-01 09:00")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "manual"}, task.Conflict, "running already")

	w.release("hog")
	do(w, ops.RunWait, ops.RunRef{Name: "hog"})
	w.expect("agent", "running 03-01 09:00")
	w.expect("queued", "pending:slot")
	w.set("max-concurrent", 2)
	w.expect("queued", "running")
}

func TestWritersNeverShareARepository(t *testing.T) {
	w := newWorld(t)
	repo := w.repository()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Join(repo, "sub"), link); err != nil {
		t.Fatal(err)
	}
	w.set("max-concurrent", 5)
	w.addAgent("first", w.held("first")+"; exit 1", "workdir", repo, "maxAttempts", 2)
	w.addAgent("second", "true", "workdir", link)
	w.addAgent("reader", w.held("reader"), "workdir", repo, "access", "read-only")
	w.addHeld("command", "workdir", repo)
	do(w, ops.TaskRun, ops.RunRequest{Name: "second"})
	w.expect("second", "pending:folder")
	w.expect("reader", "running")
	w.expect("command", "running")

	w.release("first")
	w.until("the retry", func() bool { return w.runs("first")[0].Reason == task.ReasonRetry })
	w.expect("second", "pending:folder")
	if used := do(w, ops.QueueList, ops.Page{}).SlotsUsed; used != 2 {
		t.Errorf("%d slots in use", used)
	}
	w.apply(ops.TaskStop, "first")
	if run := do(w, ops.RunWait, ops.RunRef{Name: "second"}); run.State != task.Done {
		t.Errorf("%+v", run)
	}
}

func TestQueueHours(t *testing.T) {
	w := newWorld(t)
	w.set("queue-hours", "22:00–07:00")
	w.add("queued")
	w.addAgent("timed", "true", "cron", "0 9 * * *")
	w.reach("03-01 09:00")
	w.expect("timed", "done 03-01 09:00")
	if run := w.runs("queued")[0]; run.Reason != task.ReasonHeld || run.WaitUntil != w.time("03-01 22:00") {
		t.Errorf("%+v", run)
	}
	w.reach("03-01 22:00")
	w.expect("queued", "done")
}

func TestEditsReachAWaitingRunButNotAStartedOne(t *testing.T) {
	w := newWorld(t)
	w.set("max-concurrent", 1)
	w.add("started", "command", w.held("started")+"; echo old", "shell", true)
	w.add("a", "command", "echo old")
	w.add("b")
	for _, name := range []string{"started", "a"} {
		do(w, ops.TaskUpdate, ops.TaskChange{Name: name, Task: task.Patch{"command": "echo new", "priority": 1}})
	}
	if got := w.queue(); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("queue %q", got)
	}
	w.release("started")
	w.rest()
	for name, want := range map[string]string{"started": "old\n", "a": "new\n"} {
		if got := do(w, ops.RunGet, ops.RunRef{Name: name}).Output; got != want {
			t.Errorf("%s printed %q", name, got)
		}
	}
}

func TestReplacingATaskRunsItAgainAfterTheLiveRun(t *testing.T) {
	w := newWorld(t)
	w.addHeld("a", "priority", 9)
	refused(w, ops.TaskCreate, ops.NewTask{Task: task.Patch{"name": "A", "command": "true"}}, task.Exists, "exists")
	for range 2 {
		do(w, ops.TaskCreate, ops.NewTask{Task: task.Patch{"name": "a", "command": "false"}, Replace: true})
	}
	w.expect("a", "running", "pending:slot")
	w.release("a")
	w.rest()
	w.expect("a", "done", "failed:exit")
	if got := w.task("a").Priority; got != 0 {
		t.Errorf("the old priority %d stayed", got)
	}
}

func TestARoundIsAdoptedAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.add("a", "command", "echo before; "+w.held("a")+"; echo after; exit 7", "shell", true)
	if got := do(w, ops.RunLog, ops.LogQuery{RunRef: ops.RunRef{Name: "a"}, Wait: true}); got.Text != "before\n" || got.Ended {
		t.Errorf("live output: %+v", got)
	}
	w.stop()
	w.start()
	w.expect("a", "running")
	w.release("a")
	w.rest()
	if run := do(w, ops.RunGet, ops.RunRef{Name: "a"}); task.Value(run.ExitCode) != 7 || run.Output != "before\nafter\n" {
		t.Errorf("%+v", run)
	}
	if got := do(w, ops.RunLog, ops.LogQuery{RunRef: ops.RunRef{Name: "a"}, Offset: -6}); got.Text != "after\n" || !got.Ended {
		t.Errorf("end of the output: %+v", got)
	}
}
