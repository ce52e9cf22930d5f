//go:build unix

package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"errand/core/engine"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/round"
	"errand/core/schedule"
	"errand/core/service"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/supervisor"
	"errand/core/task"
)

// The test program is its own supervisor, so rounds are real processes.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "__supervise" {
		os.Exit(supervisor.Main(round.Watch))
	}
	m.Run()
}

// world is a real engine, store and service on a clock that only the test moves. The clock
// is set decades ahead, so that no deadline has passed for a supervisor, which reads the real one.
type world struct {
	t       *testing.T
	home    host.Home
	dir     string
	now     atomic.Int64
	zone    atomic.Pointer[time.Location]
	machine laptop
	engine  *engine.Engine
	service *service.Service
	stop    func()
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, home: host.Home(t.TempDir()), dir: t.TempDir()}
	w.zone.Store(time.UTC)
	w.now.Store(int64(w.time("03-01 08:00")))
	w.start()
	t.Cleanup(func() {
		if err := w.engine.StopRunning(); err != nil {
			t.Error(err)
		}
		w.engine.Drain()
		w.rest()
		w.stop()
	})
	return w
}

func (w *world) start() {
	db, err := store.Open(w.home)
	if err != nil {
		w.t.Fatal(err)
	}
	self, _ := os.Executable()
	w.engine, err = engine.Start(engine.Options{
		Home: w.home, Store: db, Supervisor: self, Machine: &w.machine, Alert: func(task.Notice) {},
		Now: func() time.Time { return time.UnixMilli(w.now.Load()) }, Zone: w.zone.Load,
		Env: func(context.Context) []string {
			return []string{"PATH=/usr/bin:/bin", "HOME=" + w.dir, "GORACE=atexit_sleep_ms=0"}
		},
	})
	if err != nil {
		w.t.Fatal(err)
	}
	w.service = service.New(w.engine)
	w.engine.Env(w.t.Context())
	w.engine.FindAgent()
	w.stop = sync.OnceFunc(func() { w.service.Close(); w.engine.Close(); _ = db.Close() })
}

// time reads "03-01 08:00" or "03-01 08:00:30" in the world's zone.
func (w *world) time(text string) task.Time {
	at, err := time.ParseInLocation("2006-01-02 15:04:05", ("2060-" + text + ":00")[:19], w.zone.Load())
	if err != nil {
		w.t.Fatal(err)
	}
	return task.At(at)
}

func (w *world) show(at task.Time) string {
	if at == 0 {
		return "none"
	}
	return at.Std().In(w.zone.Load()).Format("01-02 15:04")
}

func (w *world) setZone(name string) {
	zone, err := schedule.Zone(name)
	if err != nil {
		w.t.Fatal(err)
	}
	w.zone.Store(zone)
	w.engine.Tick()
}

// jump sets the clock, as waking from sleep does, and lets the engine look at it and find the network.
func (w *world) jump(to string) {
	w.now.Store(int64(w.time(to)))
	w.engine.Tick()
	w.until("the network", func() bool { return !w.status().Tonight.AwaitsNetwork })
	w.engine.Tick()
}

// pass lets some minutes go by with the machine awake.
func (w *world) pass(minutes int) {
	for range minutes {
		w.now.Add(time.Minute.Milliseconds())
		w.engine.Tick()
	}
}

// reach is jump, and then waiting until nothing runs.
func (w *world) reach(to string) {
	w.jump(to)
	w.rest()
}

func (w *world) rest() {
	w.t.Helper()
	w.until("nothing to run", func() bool { return w.status().Running == 0 })
}

func (w *world) until(what string, met func() bool) {
	w.t.Helper()
	for {
		_, changed := w.engine.Changed.Watch()
		if met() {
			return
		}
		select {
		case <-changed:
		case <-time.After(time.Minute):
			w.t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (w *world) status() ops.Status {
	status, err := w.service.Status()
	if err != nil {
		w.t.Fatal(err)
	}
	return status
}

func do[Request, Reply any](w *world, op ops.Op[Request, Reply], request Request) Reply {
	w.t.Helper()
	reply, err := op.Call(w.t.Context(), w.service, request)
	if err != nil {
		w.t.Fatalf("%s: %v", op.Name, err)
	}
	return reply
}

func refused[Request, Reply any](w *world, op ops.Op[Request, Reply], request Request, code task.Code, words string) {
	w.t.Helper()
	_, err := op.Call(w.t.Context(), w.service, request)
	if err == nil || task.AsError(err).Code != code || !strings.Contains(err.Error(), words) {
		w.t.Errorf("%s %+v: got %v, want %s with %q", op.Name, request, err, code, words)
	}
}

func pairs(list ...any) map[string]any {
	values := map[string]any{}
	for pair := range slices.Chunk(list, 2) {
		values[pair[0].(string)] = pair[1]
	}
	return values
}

func (w *world) trySet(list ...any) error {
	_, err := w.service.Configure(ops.SettingsChange{Values: pairs(list...)}, func(*settings.Settings) error { return nil })
	return err
}

func (w *world) set(list ...any) {
	w.t.Helper()
	if err := w.trySet(list...); err != nil {
		w.t.Fatal(err)
	}
}

// add makes a command task, which succeeds at once unless the fields give another command.
func (w *world) add(name string, fields ...any) task.Task {
	w.t.Helper()
	return do(w, ops.TaskCreate, ops.NewTask{Task: pairs(append([]any{"name", name, "command", "true"}, fields...)...)})
}

// addAgent makes an agent task whose "agent" is a shell line.
func (w *world) addAgent(name, line string, fields ...any) task.Task {
	w.t.Helper()
	cli := task.CLI{Command: "sh", Args: task.JoinWords([]string{"-c", "cat >prompt.txt; " + line})}
	return do(w, ops.TaskCreate, ops.NewTask{Task: pairs(append([]any{"name", name, "prompt", "work", "cli", cli, "maxAttempts", 1}, fields...)...)})
}

// held is a shell line that runs until release is called with the same name.
func (w *world) held(name string) string {
	return fmt.Sprintf("until [ -e '%s' ]; do sleep 0.02; done", filepath.Join(w.dir, name))
}

func (w *world) addHeld(name string, fields ...any) {
	w.t.Helper()
	w.add(name, append([]any{"command", w.held(name), "shell", true}, fields...)...)
}

func (w *world) release(name string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), nil, 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) apply(op ops.Op[ops.Name, task.Task], name string) task.Task {
	w.t.Helper()
	return do(w, op, ops.Name{Name: name})
}

func (w *world) run(name string) {
	w.t.Helper()
	do(w, ops.TaskRun, ops.RunRequest{Name: name})
	w.rest()
}

func (w *world) task(name string) ops.TaskDetail {
	w.t.Helper()
	return do(w, ops.TaskGet, ops.Name{Name: name})
}

// runs gives a task's runs, oldest first.
func (w *world) runs(name string) []task.Run {
	w.t.Helper()
	runs := do(w, ops.RunList, ops.RunQuery{Name: name}).Runs
	slices.Reverse(runs)
	return runs
}

// expect compares a task's runs, oldest first, written as "done", "skipped:missed×3 03-01 09:00".
func (w *world) expect(name string, want ...string) {
	w.t.Helper()
	var got []string
	for _, run := range w.runs(name) {
		text := strings.TrimSuffix(fmt.Sprintf("%s:%s", run.State, run.Reason), ":")
		if run.Missed > 0 {
			text += fmt.Sprint("×", run.Missed)
		}
		if run.ScheduledFor != 0 {
			text += " " + w.show(run.ScheduledFor)
		}
		got = append(got, text)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("runs of %s:\n got %q\nwant %q", name, got, want)
	}
}

func (w *world) expectNext(name, want string) {
	w.t.Helper()
	if got := w.show(w.task(name).NextRunAt); got != want {
		w.t.Errorf("%s is next at %s, want %s", name, got, want)
	}
}

// expectNotices compares, and empties, the outbox.
func (w *world) expectNotices(want ...string) {
	w.t.Helper()
	var got []string
	err := w.engine.Store.Update(func(tx *store.Tx) error {
		messages, err := tx.DueMessages(task.Time(w.now.Load()))
		for _, m := range messages {
			var n task.Notice
			err = task.DecodeStrict([]byte(m.Body), &n)
			got = append(got, strings.TrimSpace(fmt.Sprint(n.Kind, " ", n.Task, " ", n.State)))
			tx.DeleteMessage(m.ID)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		w.t.Errorf("notices: got %q (%v), want %q", got, err, want)
	}
}
