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

func TestAPastNextTimeIsRefused(t *testing.T) {
	w := newWorld(t)
	w.add("interval", "every", "1h")
	w.add("once", "at", "2060-03-01 12:00")
	for _, name := range []string{"interval", "once"} {
		refused(w, ops.TaskSetNext, ops.NextTime{Name: name, At: w.time("03-01 07:59")}, task.Invalid, "has passed")
		w.expect(name)
	}
	inTokyo := ops.TaskChange{Name: "once", Task: pairs("at", "2060-03-01 12:00", "timezone", "Asia/Tokyo")}
	refused(w, ops.TaskCheck, inTokyo, task.Invalid, "in Asia/Tokyo that time has passed")
	refused(w, ops.TaskUpdate, inTokyo, task.Invalid, "in Asia/Tokyo that time has passed")
	w.expectNext("once", "03-01 12:00")

	do(w, ops.TaskUpdate, ops.TaskChange{Name: "once", Task: pairs("at", "2060-03-01 07:00")})
	do(w, ops.TaskSetNext, ops.NextTime{Name: "interval", At: w.time("03-01 07:59:59")}) // "now", a moment later
	w.rest()
	w.expect("once", "done 03-01 07:00")
	w.expect("interval", "done 03-01 07:59")
}

func TestUndoingAnArchiveQueuesAllAgain(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false)
	w.add("first")
	w.add("second", "after", []string{"first"})
	w.add("third", "after", []string{"second"})
	w.pass(5)
	w.add("later")
	w.apply(ops.TaskArchive, "first")
	w.expect("third", "skipped:after")
	w.pass(1)
	w.apply(ops.TaskUndoArchive, "first")
	if queue := do(w, ops.QueueList, ops.Page{}).Waiting; len(queue) != 4 || queue[0].Run.Task != "first" || w.status().Unread != 0 {
		t.Errorf("%d unread, and the queue is %+v", w.status().Unread, queue)
	}
	w.expect("third", "skipped:after", "pending:after")
	w.set("dispatch", true)
	w.until("the chain", func() bool { return w.task("third").LastRun.State == task.Done })
	w.expect("first", "stopped:user", "done")
	w.expect("second", "skipped:after", "done")
}

func TestUndoingAnArchiveBringsBackOnlyWhatItEnded(t *testing.T) {
	w := newWorld(t)
	w.add("broken", "command", "false")
	w.rest()
	w.set("dispatch", false)
	w.add("stopped")
	w.add("restored")
	w.apply(ops.TaskStop, "stopped")
	w.pass(1)
	do(w, ops.TaskBatch, ops.Batch{Action: "archive", Names: []string{"broken", "stopped", "restored"}})
	do(w, ops.TaskBatch, ops.Batch{Action: "undo-archive", Names: []string{"broken", "stopped"}})
	w.apply(ops.TaskRestore, "restored")
	if s := w.status(); s.NeedsYou != 1 || s.Waiting != 0 || s.Tasks != 3 {
		t.Errorf("%+v", s)
	}
}

func TestATaskWhoseWorkspaceIsGoneStaysInTheArchive(t *testing.T) {
	w := newWorld(t)
	w.set("workspaces.tasks", w.dir) // there is a folder of that name where this test runs
	w.addAgent("a", "echo STATUS: done", "workdir", "tasks")
	w.rest()
	w.apply(ops.TaskArchive, "a")
	w.set("workspaces.tasks", nil)
	refused(w, ops.TaskRestore, ops.Name{Name: "a"}, task.Conflict, "give it a folder")
	refused(w, ops.TaskUndoArchive, ops.Name{Name: "a"}, task.Conflict, "give it a folder")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "a"}, task.Conflict, "give it a folder")
	refused(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "a"}, Text: "more"}, task.Conflict, "give it a folder")
	w.expect("a", "done")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "a", Task: pairs("workdir", w.dir)})
	if w.apply(ops.TaskRestore, "a").Archived {
		t.Error("with a folder it is still archived")
	}
}

func TestAFailedReplyIsSentAgainWithWhatWasAllowed(t *testing.T) {
	w := newWorld(t)
	w.addAgent("a", "test ! -e broken && echo STATUS: done", "workdir", w.dir)
	w.rest()
	allowed := func(run task.Run) []string {
		w.rest()
		return do(w, ops.RunGet, ops.RunRef{Run: run.ID}).Spec.Allow
	}
	reply := func(text string, always bool, allow ...string) task.Run {
		return do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "a"}, Text: text, Allow: allow, Always: always})
	}
	allowed(reply("", false, "env:ONE"))
	allowed(reply("", true, "env:KEPT"))
	w.release("broken")
	failed, all := reply("use staging", false, "env:TWO"), []string{"env:KEPT", "env:ONE", "env:TWO"}
	if got := allowed(failed); !slices.Equal(got, all) || w.status().NeedsYou != 1 {
		t.Errorf("the third grant has %q, and %d need the user", got, w.status().NeedsYou)
	}

	_ = os.Remove(filepath.Join(w.dir, "broken"))
	again := do(w, ops.RunRetry, ops.RunAgain{RunRef: ops.RunRef{Run: failed.ID}})
	got := allowed(again)
	prompt, _ := os.ReadFile(filepath.Join(w.dir, "prompt.txt"))
	if !slices.Equal(got, all) || !strings.Contains(string(prompt), "use staging") || w.status().NeedsYou != 0 {
		t.Errorf("sent again with %q:\n%s", got, prompt)
	}
	if sent := do(w, ops.RunGet, ops.RunRef{Run: again.ID}).Reply; sent.Text != "use staging" || !slices.Equal(sent.Allow, []string{"env:TWO"}) {
		t.Errorf("it shows %+v", sent)
	}
	if got := allowed(reply("thanks", false)); !slices.Equal(got, all[:1]) || !slices.Equal(w.task("a").Allow, all[:1]) {
		t.Errorf("a plain reply has %q, and the task %q", got, w.task("a").Allow)
	}
}
