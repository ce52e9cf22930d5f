package store

import (
	"maps"
	"testing"

	"errand/core/task"
)

func TestWhatNobodyReadsStaysBounded(t *testing.T) {
	s := open(t, "a")
	var id int64
	end := func(times int, state task.State, reason task.Reason, unread, agent bool) {
		write(t, s, func(tx *Tx) {
			for range times {
				id++
				run := newRun(id, state, reason)
				run.Unread, run.IsAgent, run.Rounds = unread, agent, 1
				tx.AddRun(run)
				tx.Prune(&Task{Task: task.Task{Key: 1}}, 5, run)
			}
		})
	}
	expect := func(want map[string]int) {
		t.Helper()
		piles, err := selectAll(s.Reader, ` FROM (SELECT pile FROM runs)`, nil, 0, func(row *struct{ Pile string }) string { return row.Pile })
		got := map[string]int{}
		for _, pile := range piles {
			got[pile]++
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
	}
	const many = unreadKept + 20
	end(1, task.Failed, task.ReasonExit, true, false)
	end(many, task.Done, "", true, false)
	end(20, task.Done, "", false, false)
	end(20, task.Skipped, task.ReasonGate, true, false)
	expect(map[string]int{"failure": 1, "success": unreadKept, "read": 5, "skip": 5})
	end(many, task.Failed, task.ReasonExit, true, false)
	end(many, task.Done, "", true, true)
	expect(map[string]int{"failure": unreadKept, "success": unreadKept, "report": many, "skip": 5})
}
