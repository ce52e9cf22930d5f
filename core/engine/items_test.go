//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"errand/core/item"
	"errand/core/ops"
	"errand/core/task"
)

// addEach makes a task that polls the file "list" every minute, and appends each item to "ledger".
func (w *world) addEach(fields ...any) {
	w.t.Helper()
	w.list()
	w.add("t", append([]any{"each", "cat list", "every", "1m", "workdir", w.dir, "shell", true, "command", `read -r x; echo "$x" >>ledger; [ "$x" != bad ] || [ -e mended ]`}, fields...)...)
}

func (w *world) list(lines ...string) {
	if err := os.WriteFile(filepath.Join(w.dir, "list"), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// polled lets a minute pass, and waits for the poll of the task t.
func (w *world) polled() task.Poll {
	w.t.Helper()
	before := task.Value(w.task("t").Poll).At
	w.pass(1)
	w.until("a poll", func() bool { return task.Value(w.task("t").Poll).At > before })
	return *w.task("t").Poll
}

func (w *world) expectLedger(want ...string) {
	w.t.Helper()
	w.rest()
	data, _ := os.ReadFile(filepath.Join(w.dir, "ledger"))
	if got := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }); !slices.Equal(got, want) {
		w.t.Errorf("worked on %q, want %q", got, want)
	}
}

func TestEachNewItemRunsOnceAndTheRestIsHeld(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 1)
	w.addEach("maxItems", 2)
	w.polled()
	w.expect("t")
	w.expectNotices()

	w.list("$(touch x)", `{"id":1,"title":"old"}`, "c", `{"id":2,"v":1}`, "e")
	if poll := w.polled(); poll.Listed != 5 || len(poll.Runs) != 2 || poll.Held != 3 {
		t.Errorf("%+v", poll)
	}
	w.list(`{"id":1,"title":"new"}`, "f", `{"id":2,"v":2}`) // c and e were printed only once
	preview := do(w, ops.TaskPreview, ops.TaskChange{Name: "t"})
	if preview.Seen != 1 || preview.Held != 2 || len(preview.Starts) != 2 || preview.Starts[1].Text != `{"id":2,"v":2}` {
		t.Errorf("%+v", preview)
	}
	w.polled()
	w.polled()
	all := []string{"$(touch x)", `{"id":1,"title":"old"}`, "c", `{"id":2,"v":2}`, "e", "f"}
	w.expectLedger(all...)

	// Neither pruning, a new name, another line nor a restart makes an item new again.
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "t", Task: pairs("name", "u", "each", "cat ./list")})
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "u", Task: pairs("name", "t")})
	w.stop()
	w.start()
	w.list(all...)
	w.polled()
	w.expectLedger(all...)

	do(w, ops.TaskDelete, ops.Name{Name: "t"})
	w.addEach()
	w.list("c")
	w.polled()
	w.expectLedger(append(all, "c")...)
}

func TestAFailedItemNeedsTheUserUntilItIsRunAgain(t *testing.T) {
	w := newWorld(t)
	w.addEach()
	w.list("bad", "good", "\xff", "last")
	failed := w.polled().Runs[0]
	w.rest()
	w.polled()
	w.expect("t", "failed:exit", "done", "failed:spawn", "done")
	if w.status().NeedsYou != 2 || w.runs("t")[0].Title != "bad" {
		t.Errorf("%+v\n%+v", w.status(), w.runs("t")[0])
	}
	w.release("mended")
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "t", Task: pairs("check", w.held("go"))})
	again := ops.RunAgain{RunRef: ops.RunRef{Run: failed}}
	do(w, ops.RunRetry, again)
	refused(w, ops.RunRetry, again, task.Conflict, "that item")
	w.release("go")
	w.expectLedger("bad", "good", "last", "bad")
}

func TestAFailingPollIsReportedOnce(t *testing.T) {
	w := newWorld(t)
	w.set("pause-after-failures", 1)
	w.list("echo half; echo no network >&2; exit 4")
	w.addAgent("t", "true", "each", "/usr/bin/env sh list", "every", "1m", "workdir", w.dir, "access", "full")
	w.add("later", "after", []string{"t"})
	w.polled()
	if poll := w.polled(); !poll.Failed || !strings.Contains(poll.Message, "code 4") {
		t.Errorf("%+v", poll)
	}
	w.expect("t", "failed:gate")
	w.expect("later", "pending:after")
	w.expectNotices("ended t failed")

	w.list("grep absent /dev/null")
	if poll := w.polled(); poll.Failed || w.status().NeedsYou != 0 {
		t.Errorf("%+v, %+v", poll, w.status())
	}
	w.list("yes " + strings.Repeat("y", 4000))
	if poll := w.polled(); !strings.Contains(poll.Message, "8 MiB") {
		t.Errorf("%+v", poll)
	}
	w.expectNotices("ended t failed")
}

func TestAPollOutlivesTheAppAndIsNotOverlapped(t *testing.T) {
	w := newWorld(t)
	w.addEach("each", "echo polled >>ledger; "+w.held("go")+"; cat list; rm list")
	w.list("only")
	w.pass(3)
	w.stop()
	w.start()
	w.release("go")
	w.until("the item", func() bool { return len(w.runs("t")) > 0 })
	w.expectLedger("polled", "only")
	w.expect("t", "done")
}

func TestWaitingItemsFollowTheirTask(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false)
	w.addEach("onlyIf", "grep -qv skip", "maxItems", 3)
	w.list("a", "skip", "b", "held")
	first := do(w, ops.TaskRun, ops.RunRequest{Name: "t"})
	do(w, ops.RunStop, ops.StopRequest{RunRef: ops.RunRef{Run: first.ID}})
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "t", Task: pairs("priority", 9, "each", "true")})
	for _, waiting := range do(w, ops.QueueList, ops.Page{}).Waiting {
		if waiting.Priority != 9 {
			t.Errorf("%+v", waiting)
		}
	}
	w.apply(ops.TaskPause, "t")
	w.set("dispatch", true)
	w.expect("t", "stopped:user", "pending:held", "pending:held")
	w.apply(ops.TaskResume, "t")
	if none := do(w, ops.TaskRun, ops.RunRequest{Name: "t"}); none.ID != 0 || none.State != task.Skipped {
		t.Errorf("what the former line found is still held: %+v", none)
	}
	w.expectLedger("b")
}

func TestAReplyToOneItemDoesNotWaitForTheOthersToEnd(t *testing.T) {
	w := newWorld(t)
	w.list("first", "slow", "third")
	w.addAgent("t", "if grep -q slow prompt.txt; then "+w.held("go")+"; fi; cat prompt.txt >>all.txt; echo Report; echo STATUS: done", "each", "cat "+w.dir+"/list", "every", "1m", "access", "full")
	ids := w.polled().Runs
	do(w, ops.RunWait, ops.RunRef{Run: ids[0]})
	if offered := do(w, ops.RunGet, ops.RunRef{Run: ids[0]}).Actions; !slices.Contains(offered, task.ActReply) {
		t.Errorf("offered %v", offered)
	}
	reply := do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Run: ids[0]}, Text: "More"})
	refused(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Run: ids[0]}, Text: "Twice"}, task.Conflict, "not ended")
	if early := do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Run: ids[2]}, Text: "Early"}); !early.Joined || early.ID != ids[2] {
		t.Errorf("a reply to a waiting item went to %+v", early)
	}
	w.release("go")
	w.rest()
	w.expect("t", "done", "done", "done", "done")
	all, _ := os.ReadFile(filepath.Join(w.home.Work("t"), "all.txt"))
	if reply.Title != "first" || strings.Count(string(all), "<data name=\"item\">\nfirst\n") != 2 {
		t.Errorf("the reply %q lacks its item:\n%s", reply.Title, all)
	}
}

func TestInput(t *testing.T) {
	w := newWorld(t)
	w.addEach()
	for _, text := range []string{"a", "a"} {
		do(w, ops.TaskRun, ops.RunRequest{Name: "t", Input: &text})
	}
	w.list("a", "b")
	w.polled()
	w.expectLedger("a", "a", "b")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "t", Input: new("")}, task.Invalid, "nothing in it")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "t", Input: new(strings.Repeat("a", item.MaxBytes+1))}, task.TooLarge, "256 KiB")

	if added := w.addAgent("fix", "echo STATUS: done", "prompt", "Fix $ARGUMENTS"); added.LastRun != nil || len(added.Warnings) != 1 {
		t.Errorf("%+v", added)
	}
	refused(w, ops.TaskRun, ops.RunRequest{Name: "fix"}, task.Invalid, "--input")
	do(w, ops.TaskRun, ops.RunRequest{Name: "fix", Input: new("the door")})
	w.rest()
	if prompt, _ := os.ReadFile(filepath.Join(w.home.Work("fix"), "prompt.txt")); strings.TrimSpace(string(prompt)) != "Fix the door" {
		t.Errorf("the agent was told %q", prompt)
	}
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "fix", Task: pairs("every", "1m")})
	w.pass(1)
	w.expect("fix", "done", "failed:spawn 03-01 08:02")
}

func TestAnAssistantsEachLineWaitsForApproval(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false)
	do(w, ops.TaskCreate, ops.NewTask{Assistant: true, Task: pairs("name", "t", "prompt", "work", "each", "echo one")})
	refused(w, ops.TaskRun, ops.RunRequest{Name: "t"}, task.Conflict, "approval")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "t", Input: new("x")}, task.Conflict, "approval")
	refused(w, ops.TaskPreview, ops.TaskChange{Name: "t"}, task.Conflict, "approval")
	w.expect("t")
	do(w, ops.TaskApprove, ops.Approval{Name: "t"})
	w.until("its one poll", func() bool { return len(w.runs("t")) == 1 })
	for field, value := range map[string]any{"at": "in 1h", "after": []string{"t"}} {
		refused(w, ops.TaskCreate, ops.NewTask{Task: pairs("command", "true", "each", "true", field, value)}, task.Invalid, "cannot go with "+field)
	}
}

func TestEveryFailedItemNeedsTheUserAndIsFoundByItsTitle(t *testing.T) {
	w := newWorld(t)
	w.addEach("command", "grep -q good", "notify", "never")
	w.list("Äpfel 1", "good 100%", "plums")
	ids := w.polled().Runs
	w.rest()
	needs := func(want ...int64) {
		t.Helper()
		today := do(w, ops.AppToday, ops.None{})
		var got []int64
		for _, run := range slices.Concat(today.Failures, today.Unread) {
			got = append(got, run.ID)
		}
		if !slices.Equal(got, want) || w.status().NeedsYou != len(want) {
			t.Errorf("%v need the user, counted as %d; want %v", got, w.status().NeedsYou, want)
		}
	}
	needs(ids[2], ids[0])
	for text, want := range map[string]int{"äpfel": 1, "PLUM": 1, "%": 1, "l": 2, "t": 3, "cherry": 0} {
		query, counted := ops.RunQuery{Text: text}, 0
		for _, day := range do(w, ops.RunFigures, query).Days {
			counted += day.Done + day.Failed
		}
		if listed := do(w, ops.RunList, query).Total; listed != want || counted != want {
			t.Errorf("%q lists %d and counts %d, want %d", text, listed, counted, want)
		}
	}
	do(w, ops.RunMarkRead, ops.ReadMark{Runs: ids[2:]})
	needs(ids[0])
	w.apply(ops.TaskArchive, "t")
	if n := w.status().NeedsYou; n != 0 {
		t.Errorf("%d of an archived task need the user", n)
	}
}

func TestEachFailedItemIsNews(t *testing.T) {
	w := newWorld(t)
	w.addEach("command", "false", "notify", "change")
	w.list("a", "b")
	w.polled()
	w.rest()
	w.expectNotices("ended t failed", "ended t failed")
}

func TestUndoingAnArchiveBringsBackEveryWaitingItem(t *testing.T) {
	w := newWorld(t)
	w.set("dispatch", false, "keep-runs", 5)
	w.addEach("maxItems", 30)
	var all []string
	for i := range 91 {
		all = append(all, strconv.Itoa(i))
	}
	w.list(all...)
	for range 3 {
		w.polled()
	}
	w.apply(ops.TaskArchive, "t")
	w.apply(ops.TaskUndoArchive, "t")
	w.list()
	w.polled()
	var waiting []string
	for _, run := range do(w, ops.QueueList, ops.Page{}).Waiting {
		waiting = append(waiting, run.Run.Item)
	}
	if !slices.Equal(waiting, all) {
		t.Errorf("waiting: %v", waiting)
	}
}

func TestASlashCommandIsGivenAPolledItem(t *testing.T) {
	w := newWorld(t)
	w.list(`{"number":7,"title":"Door $1 $ARGUMENTS"}`)
	w.addAgent("t", "echo STATUS: done", "prompt", "/fix-issue $ARGUMENTS", "each", "cat "+w.dir+"/list", "every", "1m", "access", "full")
	w.polled()
	w.rest()
	prompt, _ := os.ReadFile(filepath.Join(w.home.Work("t"), "prompt.txt"))
	if text := string(prompt); !strings.HasPrefix(text, "/fix-issue 7\n") || !strings.Contains(text, "Door $1 $ARGUMENTS") {
		t.Errorf("the agent was told %q", text)
	}
}
