//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func TestARunByHandDoesNotCarryAnUnapprovedChange(t *testing.T) {
	w := newWorld(t)
	w.addAgent("holder", w.held("holder"), "workdir", w.dir)
	w.addAgent("a", "true", "workdir", w.dir, "cron", "@yearly")
	do(w, ops.TaskRun, ops.RunRequest{Name: "a"})
	w.expect("a", "pending:folder")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "a", Task: task.Patch{"command": "true"}, Assistant: true})
	w.release("holder")
	w.rest()
	w.expect("a", "pending:held")
	do(w, ops.TaskBatch, ops.Batch{Action: "stop", Names: []string{"a"}})
}

func TestAReplyFindsTheRunThatAnAgentWorkedOn(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 2)
	w.addAgent("a", "echo found-three-bugs", "cron", "@yearly", "onlyIf", "test ! -e closed", "workdir", w.dir)
	w.run("a")
	w.release("closed")
	for range 3 {
		w.run("a")
	}
	w.expect("a", "done", "skipped:gate", "skipped:gate") // skips do not push the result out
	skipped := do(w, ops.RunGet, ops.RunRef{Name: "a"})
	if strings.Contains(skipped.Report, "unknown") {
		t.Errorf("it cost nothing, but the report says: %s", skipped.Report)
	}
	refused(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Run: skipped.ID}, Text: "Fix them"}, task.Conflict, "no agent worked")
	do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "a"}, Text: "Fix them"})
	w.rest()
	if prompt, _ := os.ReadFile(filepath.Join(w.dir, "prompt.txt")); !strings.Contains(string(prompt), "found-three-bugs") {
		t.Errorf("prompt: %s", prompt)
	}
	w.run("a")
	w.run("a")
	w.run("a")
	do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "a"}, Text: "Again"})
	w.rest()
	w.expect("a", "done", "skipped:gate", "skipped:gate", "done")
}

func TestAJoinCanBeAnsweredWhileItAwaitsTheNextSuccess(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "@yearly")
	w.add("b", "cron", "@yearly")
	w.addAgent("c", "true", "after", []string{"a", "b"})
	w.run("a")
	w.run("b")
	w.run("a")
	do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "c"}, Text: "Thanks"})
	w.rest()
	w.expect("c", "done", "pending:after", "done")
}

func TestASpentOneShotThatIsMadeToRecurLeavesTheArchive(t *testing.T) {
	w := newWorld(t)
	w.add("a", "at", "2060-03-01T09:00")
	w.reach("03-01 09:00")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "a", Task: task.Patch{"cron": "0 10 * * *"}})
	w.reach("03-01 10:00")
	w.expect("a", "done 03-01 09:00", "done 03-01 10:00")
}

func TestAnOverlapWithAWaitingRunSaysSo(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false)
	w.add("a", "every", "1h")
	w.reach("03-01 09:30")
	w.reach("03-01 10:00")
	if run := w.runs("a")[1]; run.Reason != task.ReasonOverlap || !strings.Contains(run.Message, "still waiting") {
		t.Errorf("%+v", run)
	}
}

func TestDeletingLeavesTheFoldersOfANewTaskOfThatName(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "@yearly")
	w.run("a")
	w.sh(w.dir, "mkdir -p '"+w.home.Cache("a")+"'; cd '"+w.home.Cache("a")+"'; seq 500 | xargs mkdir")
	do(w, ops.TaskDelete, ops.Name{Name: "a"})
	for _, folder := range []string{w.home.Cache("a"), w.home.Work("a")} {
		if _, err := os.Stat(folder); err == nil {
			t.Errorf("%s is still in the way of a new task, and about to be removed", folder)
		}
	}
	w.stop()
	if left, _ := os.ReadDir(filepath.Dir(w.home.Cache("a"))); len(left) > 0 {
		t.Errorf("left in the cache: %v", left)
	}
	w.start()
}

func TestARestoredTaskDoesNotSlipPastTheDailyBudget(t *testing.T) {
	w := newWorld(t)
	w.addAgent("a", "true", "cron", "@yearly")
	w.apply(ops.TaskArchive, "a")
	w.set("daily-budget", "$5")
	w.run("a")
	if run := w.task("a").LastRun; run.Reason != task.ReasonSpawn || !strings.Contains(run.Message, "daily-budget") {
		t.Errorf("%+v", run)
	}
}
