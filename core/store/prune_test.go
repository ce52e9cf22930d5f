package store

import (
	"maps"
	"strings"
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
		piles, err := column[string](s.Reader, `SELECT pile FROM runs`)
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

func TestPruningNeitherScansNorSorts(t *testing.T) {
	s := open(t, "a")
	for _, query := range []string{pruneSkips, pruneRead, pruneSuccesses, pruneFailures} {
		var unused int
		steps, err := all(s.writer, `EXPLAIN QUERY PLAN `+query, []any{1, 1, 1, 1, 1}, func(step *string) []any { return []any{&unused, &unused, &unused, step} })
		if plan := strings.Join(steps, "\n"); err != nil || strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") || !strings.Contains(plan, "runs_pile") {
			t.Errorf("%v\n%s", err, plan)
		}
	}
}
