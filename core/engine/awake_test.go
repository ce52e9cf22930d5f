//go:build unix

package engine_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/core/machine"
	"errand/core/ops"
	"errand/core/power"
	"errand/core/task"
)

// laptop is a machine on mains that has a network, until the test says otherwise.
type laptop struct {
	holds   atomic.Int32
	events  atomic.Pointer[machine.Events]
	offline atomic.Pointer[chan struct{}] // closed when the network is back
}

func (l *laptop) Watch(_ context.Context, to machine.Events) {
	l.events.Store(&to)
	to.Supply(power.Supply{HasBattery: true})
}

func (l *laptop) KeepAwake() func() {
	l.holds.Add(1)
	return func() { l.holds.Add(-1) }
}

func (l *laptop) AwaitNetwork(ctx context.Context) {
	if back := l.offline.Load(); back != nil {
		select {
		case <-*back:
		case <-ctx.Done():
		}
	}
}

// wakeOffline is jump without a network, and gives what brings that back.
func (w *world) wakeOffline(at string) (reconnect func()) {
	back := make(chan struct{})
	w.machine.offline.Store(&back)
	w.now.Store(int64(w.time(at)))
	w.engine.Tick()
	return func() { close(back) }
}

func (w *world) supply(supply power.Supply) {
	w.until("the machine to be watched", func() bool { return w.machine.events.Load() != nil })
	w.machine.events.Load().Supply(supply)
}

func (w *world) expectAwake(want bool) {
	w.t.Helper()
	for range 6000 { // a look over the results holds it for a moment
		if want || w.machine.holds.Load() == 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if held, shown := w.machine.holds.Load() > 0, w.status().Tonight.Awake; held != want || shown != want {
		w.t.Errorf("at %s the machine is held awake: %t, and said to be: %t", w.show(task.Time(w.now.Load())), held, shown)
	}
}

// expectOutlook compares the verdict, followed by the kinds of obstacle.
func (w *world) expectOutlook(want string) {
	w.t.Helper()
	tonight := w.status().Tonight
	got := tonight.Verdict
	for _, obstacle := range tonight.Obstacles {
		got += " " + obstacle.Kind
	}
	if got != want {
		w.t.Errorf("the outlook is %q, want %q", got, want)
	}
}

func TestOnlyATimeThatWillRunHoldsTheMachine(t *testing.T) {
	w := newWorld(t)
	w.addAgent("nightly", "true", "cron", "0 22 * * *")
	for _, c := range [][2]ops.Op[ops.Name, task.Task]{{ops.TaskPause, ops.TaskResume}, {ops.TaskSkip, ops.TaskUnskip}} {
		w.apply(c[0], "nightly")
		w.expectAwake(false)
		w.expectOutlook("no-work")
		w.apply(c[1], "nightly")
		w.expectAwake(true)
	}
	w.apply(ops.TaskArchive, "nightly")
	w.expectAwake(false)

	do(w, ops.TaskCreate, ops.NewTask{Assistant: true, Task: pairs("name", "asked", "prompt", "work", "check", "true", "cron", "0 23 * * *")})
	w.expectAwake(false)
	w.expectOutlook("at-risk unapproved")
	w.apply(ops.TaskPause, "asked")
	w.expectOutlook("no-work")
}

func TestAnAgentThatFollowsADueCommandIsTonightsWork(t *testing.T) {
	w := newWorld(t)
	w.add("fetch", "cron", "0 22 * * *")
	w.add("build", "after", []string{"fetch"})
	w.expectAwake(false)
	w.addAgent("review", "true", "after", []string{"build"})
	w.expectAwake(true)
	w.expectOutlook("will-run")
	w.set("dispatch", false)
	w.expectOutlook("at-risk dispatch-off")
	w.apply(ops.TaskPause, "build")
	w.expectAwake(false)
	w.expectOutlook("no-work")
}

func TestTheOutlookAsksWhatWouldHoldEachDueTask(t *testing.T) {
	w := newWorld(t)
	w.addAgent("soon", "true", "cron", "30 8 * * *")
	w.set("dispatch", false, "awake-ahead", "1h")
	w.expectOutlook("will-run")
	w.addAgent("items", "true", "cron", "0 22 * * *", "each", "true")
	w.expectOutlook("at-risk dispatch-off will-sleep")
}

func TestTheHoldBeginsAtTheHorizonAndEndsWithTheWork(t *testing.T) {
	w := newWorld(t)
	w.add("hourly", "every", "1h")
	w.addAgent("nightly", "true", "cron", "0 2 * * *")
	w.reach("03-01 09:59")
	w.expectAwake(false)
	before, _ := w.engine.Changed.Watch()
	w.apply(ops.TaskPause, "hourly")
	w.pass(1)
	w.expectAwake(true)
	if after, _ := w.engine.Changed.Watch(); after < before+2 {
		t.Error("the board and the tray are not told")
	}
	w.reach("03-02 02:00")
	w.expectAwake(false)
}

func TestTimeLostToSleepIsNamed(t *testing.T) {
	w := newWorld(t)
	w.addAgent("nightly", "true", "cron", "0 2 * * *")
	w.reach("03-01 23:00")
	if slept := w.status().Slept; slept != nil {
		t.Fatalf("nothing was due, yet %+v", slept)
	}
	w.supply(power.SupplyOf(true, true, 80))
	w.now.Store(int64(w.time("03-02 07:30")))
	const want = "Work lost 5 h 30 min to sleep, between Tue 02:00 and Tue 07:30."
	if slept := w.status().Slept; slept == nil || slept.Message != want || !strings.Contains(slept.Fix.Message, "on battery") {
		t.Fatalf("in the morning: %+v", slept)
	}
	w.reach("03-02 07:30")
	w.stop()
	w.start()
	if slept := do(w, ops.AppDigest, ops.DigestQuery{}).Slept; slept == nil || slept.Message != want {
		t.Errorf("in the digest, after a restart: %+v", slept)
	}
	w.reach("03-02 20:00")
	if again, later := do(w, ops.AppDigest, ops.DigestQuery{}).Slept, w.status().Slept; again != nil || later != nil {
		t.Errorf("it is named again: %+v, %+v", again, later)
	}
}

func TestAfterWakingOnlyAgentsAndPollsWaitForTheNetwork(t *testing.T) {
	w := newWorld(t)
	w.add("command", "cron", "0 9 * * *")
	w.addAgent("agent", "true", "cron", "0 9 * * *")
	w.addAgent("items", "true", "cron", "0 9 * * *", "each", "true")
	reconnect := w.wakeOffline("03-01 10:00")
	w.rest()
	w.expect("command", "done 03-01 09:00")
	if run := w.runs("agent")[0]; run.Reason != task.ReasonOffline || run.StartedAt != 0 {
		t.Errorf("the agent's run is %+v", run)
	}
	polled := func() bool { return task.Value(w.task("items").Poll).At != 0 }
	if polled() {
		t.Error("the poll did not wait")
	}
	reconnect()
	w.until("both to end", func() bool { return polled() && !w.runs("agent")[0].State.Live() })
}

func TestWithoutANetworkAgentsStartInTheEnd(t *testing.T) {
	w := newWorld(t)
	w.addAgent("local", "true", "cron", "0 9 * * *")
	w.wakeOffline("03-01 10:00")
	w.pass(1)
	w.expect("local", "pending:offline 03-01 09:00")
	w.pass(1)
	if w.runs("local")[0].StartedAt == 0 {
		t.Error("it still waits")
	}
}
