//go:build unix

package engine_test

import (
	"fmt"
	"testing"

	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

func (w *world) expectOffers(name, want string) {
	w.t.Helper()
	t := w.task(name)
	if got := fmt.Sprint(t.Trigger, " ", t.Actions); got != want {
		w.t.Errorf("%s: %s, want %s", name, got, want)
	}
	if row := do(w, ops.TaskRows, ops.TaskQuery{Name: name, Archived: "also"}).Rows[0]; row.Trigger != t.Trigger {
		w.t.Errorf("the row of %s has the trigger %q", name, row.Trigger)
	}
}

func TestATaskOffersWhatItsOperationsAccept(t *testing.T) {
	w := newWorld(t)
	w.addHeld("tick", "every", "1h")
	w.expectOffers("tick", "every [run queue input pause skip set-next archive delete]")
	w.apply(ops.TaskSkip, "tick")
	w.apply(ops.TaskPause, "tick")
	do(w, ops.TaskRun, ops.RunRequest{Name: "tick"})
	w.expectOffers("tick", "every [input stop resume unskip set-next delete]")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "tick"}, task.Conflict, "running already")
	refused(w, ops.TaskArchive, ops.Name{Name: "tick"}, task.Conflict, "stop it first")

	w.add("later", "after", []string{"tick"})
	w.expectOffers("later", "after [run input stop pause archive delete]")
	w.apply(ops.TaskArchive, "later")
	w.expectOffers("later", "after [run queue input restore delete]")

	do(w, ops.TaskCreate, ops.NewTask{Task: pairs("name", "asked", "command", "true", "cron", "@daily"), Assistant: true})
	w.expectOffers("asked", "cron [pause skip approve archive delete]")
	refused(w, ops.TaskRun, ops.RunRequest{Name: "asked"}, task.Conflict, "approval")
	w.apply(ops.TaskArchive, "asked")
	w.expectOffers("asked", "cron [restore delete]")
}

func TestARunOffersWhatItsOperationsAccept(t *testing.T) {
	w := newWorld(t)
	w.add("command", "command", "false")
	w.addAgent("agent", "exit 3")
	w.rest()
	for name, want := range map[string]string{"command": "[retry dismiss]", "agent": "[retry reply dismiss]"} {
		run := do(w, ops.RunGet, ops.RunRef{Name: name})
		if fmt.Sprint(run.Actions) != want || run.ShownReason != run.Reason || run.Reason == "" {
			t.Errorf("%+v, want %s", run.Run, want)
		}
		if run.Phrase.String() != run.Message || run.Phrase.In(message.Chinese) == run.Message {
			t.Errorf("%q is %q in Chinese", run.Message, run.Phrase.In(message.Chinese))
		}
	}
	refused(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "command"}, Text: "Why?"}, task.Conflict, "only an agent")
	do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "agent"}, Text: "Go on"})
}
