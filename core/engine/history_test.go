//go:build unix

package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"errand/core/ending"
	"errand/core/engine"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

func TestWhatNeedsTheUser(t *testing.T) {
	w := newWorld(t)
	w.set("pause-after-failures", 1)
	w.addAgent("gave-up", "exit 1", "cron", "0 9 * * *")
	w.reach("03-01 09:00")
	w.addHeld("late", "deadline", "0 10 * * *")
	w.reach("03-01 10:00")
	w.importRuns("unsure", task.Run{State: task.Done, Reason: task.ReasonUnconfirmed, Unread: true, EndedAt: w.time("03-01 09:30")})
	expect := func(count, failures, paused int) {
		t.Helper()
		today := do(w, ops.AppToday, ops.None{})
		if got := w.status().NeedsYou; got != count || len(today.Failures) != failures || len(today.OnlyPaused()) != paused {
			t.Errorf("%d need the user, with %d runs and %d paused tasks", got, len(today.Failures), len(today.OnlyPaused()))
		}
	}
	expect(3, 3, 0)
	if hour := do(w, ops.AppToday, ops.None{}).Hours[23]; hour.Done != 1 || hour.Doubtful != 1 {
		t.Errorf("the timeline has %+v", hour)
	}
	do(w, ops.RunMarkRead, ops.ReadMark{All: true})
	expect(1, 0, 1)
	w.apply(ops.TaskResume, "gave-up")
	expect(0, 0, 0)
	w.reach("03-02 09:00")
	w.apply(ops.TaskPause, "gave-up") // the user agrees
	expect(1, 1, 0)
}

func TestMarkingResultsAsReadSparesAllThatNeedTheUser(t *testing.T) {
	w := newWorld(t)
	const failures = 60 // more than Today lists
	ended := w.time("03-01 07:30")
	for n := range failures {
		w.importRuns(fmt.Sprint("failed-", n), task.Run{State: task.Failed, Reason: task.ReasonExit, Unread: true, EndedAt: ended})
	}
	w.importRuns("news", task.Run{State: task.Done, Unread: true, EndedAt: ended})
	for range 2 { // the second time there is none to mark
		do(w, ops.RunMarkRead, ops.ReadMark{Results: true})
		if unread := do(w, ops.RunList, ops.RunQuery{Unread: true}).Total; unread != failures || w.status().NeedsYou != failures {
			t.Errorf("%d runs are unread, and %d need the user", unread, w.status().NeedsYou)
		}
	}
}

// importRuns gives an agent's task a past.
func (w *world) importRuns(name string, runs ...task.Run) {
	w.t.Helper()
	w.add(name, "command", nil, "prompt", "work", "cron", "@yearly")
	stored := w.task(name)
	err := w.engine.Do(func(c *engine.Change) error {
		t, err := c.Task(name)
		for _, run := range runs {
			run.TaskKey, run.QueuedAt, run.StartedAt, run.Trigger = stored.Key, run.EndedAt-60_000, run.EndedAt-60_000, task.ByHand
			past := &store.Run{Run: run}
			c.SaveRun(t, past)
			c.Tx.Spend(run.EndedAt, "", store.SpendingOf(&run))
			ending.Book(&t.Record, &past.Run)
		}
		c.SaveTask(t)
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
}

func TestFiguresFollowTheFilter(t *testing.T) {
	w := newWorld(t)
	w.setZone("Asia/Kolkata")
	run := func(at string, reason task.Reason, agent string, usd float64, tokens int64) task.Run {
		run := task.Run{State: task.Failed, Reason: reason, EndedAt: w.time(at), Agent: agent, Tokens: &tokens}
		if reason == "" {
			run.State = task.Done
		}
		if usd > 0 {
			run.CostUSD = &usd
		}
		return run
	}
	unread := run("03-01 00:10", task.ReasonExit, "claude", 8, 80)
	unread.Unread = true
	w.importRuns("shop", run("02-19 23:59", task.ReasonExit, "claude", 1, 10), run("02-20 00:00", task.ReasonExit, "claude", 2, 20),
		run("02-26 23:59", "", "claude", 4, 40), unread)
	w.importRuns("docs", run("02-22 12:00", task.ReasonCheck, "codex", 0, 9000))

	figures := func(q ops.RunQuery) string {
		var sum ops.Day
		days := do(w, ops.RunFigures, q).Days
		for _, d := range days {
			sum.Done, sum.Failed, sum.CostUSD, sum.Tokens = sum.Done+d.Done, sum.Failed+d.Failed, sum.CostUSD+d.CostUSD, sum.Tokens+d.Tokens
		}
		return fmt.Sprintf("%d days, %d done, %d failed, $%g, %d tokens", len(days), sum.Done, sum.Failed, sum.CostUSD, sum.Tokens)
	}
	week := ops.RunQuery{Name: "shop", State: task.Failed, From: "2060-02-20", To: "2060-02-26"}
	for _, c := range []struct {
		query  ops.RunQuery
		listed int
		want   string
	}{
		{ops.RunQuery{}, 5, "12 days, 1 done, 4 failed, $15, 9150 tokens"},
		{ops.RunQuery{From: "2060-02-20", To: "2060-02-26"}, 3, "7 days, 1 done, 2 failed, $6, 9060 tokens"},
		{week, 1, "7 days, 0 done, 1 failed, $2, 20 tokens"},
		{ops.RunQuery{Text: "DOC", To: "2099-01-01"}, 1, "12 days, 0 done, 1 failed, $0, 9000 tokens"},
		{ops.RunQuery{Agent: "claude", From: "2060-02-26"}, 2, "5 days, 1 done, 1 failed, $12, 120 tokens"},
		{ops.RunQuery{Unread: true}, 1, "12 days, 0 done, 1 failed, $8, 80 tokens"},
		{ops.RunQuery{From: "2061-01-01"}, 0, "0 days, 0 done, 0 failed, $0, 0 tokens"},
	} {
		if got, listed := figures(c.query), do(w, ops.RunList, c.query).Total; got != c.want || listed != c.listed {
			t.Errorf("%+v lists %d, with %s", c.query, listed, got)
		}
	}
	refused(w, ops.RunList, ops.RunQuery{From: "2060-02-30"}, task.Invalid, "not a date")
	refused(w, ops.RunFigures, ops.RunQuery{From: "2060-02-20", To: "2060-02-19"}, task.Invalid, "is before")

	do(w, ops.TaskDelete, ops.Name{Name: "docs"})
	costs := do(w, ops.RunCosts, ops.RunQuery{From: "2060-02-20"})
	if !slices.Equal(costs.Tasks, []ops.Cost{{Name: "shop", Title: "work", Runs: 3, CostUSD: 14, Tokens: 140}, {Runs: 1, Tokens: 9000}}) ||
		!slices.Equal(costs.Agents, []ops.Cost{{Name: "claude", Runs: 3, CostUSD: 14, Tokens: 140}, {Name: "codex", Runs: 1, Tokens: 9000}}) {
		t.Errorf("%+v", costs)
	}
}

func TestATasksFiguresOutliveItsPrunedRuns(t *testing.T) {
	w := newWorld(t)
	w.set("keep-runs", 1)
	w.add("a", "cron", "@yearly")
	for range 3 {
		w.run("a")
		do(w, ops.RunMarkRead, ops.ReadMark{All: true})
	}
	w.expect("a", "done")
	if day := do(w, ops.RunStats, ops.StatsQuery{Name: "a", Days: 1}).Days[0]; day.Done != 3 {
		t.Errorf("%+v", day)
	}
}
