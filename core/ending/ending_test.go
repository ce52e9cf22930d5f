package ending

import (
	"testing"
	"time"

	"errand/core/task"
)

func TestWhatFollowsFromAnEnd(t *testing.T) {
	now := task.At(time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC))
	done, failed := task.Run{State: task.Done}, task.Run{State: task.Failed, Reason: task.ReasonExit}
	denied := task.Run{State: task.Done, Denials: []task.Denial{{Tool: "Bash"}}}
	command := task.Spec{Command: []string{"true"}, Cron: "@hourly", Notify: "change", Webhook: "http://localhost/"}
	nightly, queued := task.Spec{Cron: "@daily"}, task.Spec{AutoArchive: new(true)}
	for name, c := range map[string]struct {
		spec   task.Spec
		record task.Record
		run    task.Run
		want   Effects
	}{
		"routine":       {command, task.Record{Outcome: "done"}, done, Effects{Webhook: true, PassOn: true}},
		"recovered":     {command, task.Record{Outcome: "failed"}, done, Effects{Unread: true, Notify: true, Webhook: true, PassOn: true}},
		"still failing": {command, task.Record{Outcome: "failed", Failures: 9, NotifiedAt: now - 1}, failed, Effects{Unread: true, Webhook: true, PassOn: true}},
		"a day later":   {command, task.Record{Outcome: "failed", NotifiedAt: now.Add(-reminder)}, failed, Effects{Unread: true, Notify: true, Webhook: true, PassOn: true}},
		"overlap":       {command, task.Record{}, task.Run{State: task.Skipped, Reason: task.ReasonOverlap}, Effects{}},
		"nothing to do": {nightly, task.Record{}, task.Run{State: task.Done, Reason: task.ReasonNothing}, Effects{PassOn: true}},
		"third failure": {nightly, task.Record{Failures: 2}, failed, Effects{Unread: true, Notify: true, Pause: true, PassOn: true}},
		"queued":        {queued, task.Record{}, done, Effects{Unread: true, Notify: true, Archive: true, PassOn: true}},
		"denied":        {queued, task.Record{}, denied, Effects{Unread: true, Notify: true, PassOn: true}},
		"one-shot":      {task.Spec{At: "2027-03-01T09:00:00Z"}, task.Record{}, task.Run{State: task.Stopped, Reason: task.ReasonUser}, Effects{Archive: true, PassOn: true}},
	} {
		got := Decide(Facts{Run: &c.run, ByAgent: c.spec.IsAgent(), Task: &task.Task{Spec: c.spec}, Resolved: &c.spec, Record: c.record, PauseAfter: 3, Now: now})
		if got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheRecord(t *testing.T) {
	var record task.Record
	for _, c := range []struct {
		run  task.Run
		want task.Record
	}{
		{task.Run{ID: 1, State: task.Failed}, task.Record{Attention: 1, Failures: 1, Outcome: "failed"}},
		{task.Run{ID: 2, State: task.Done}, task.Record{Success: 2, Outcome: "done"}},
		{task.Run{ID: 3, State: task.Skipped}, task.Record{Success: 2, Outcome: "done"}},
		{task.Run{ID: 4, State: task.Stopped, Reason: task.ReasonUser}, task.Record{Outcome: "done"}},
		{task.Run{ID: 5, State: task.Done, Reason: task.ReasonUnconfirmed}, task.Record{Attention: 5, Outcome: "unconfirmed"}},
		{task.Run{ID: 6, State: task.Stopped, Reason: task.ReasonDeadline}, task.Record{Attention: 6, Outcome: "stopped"}},
	} {
		if Book(&record, &c.run); record != c.want {
			t.Errorf("after run %d: %+v, want %+v", c.run.ID, record, c.want)
		}
	}
}
