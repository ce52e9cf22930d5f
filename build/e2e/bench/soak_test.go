//go:build linux

package bench_test

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

var soakFor = flag.Duration("soak", time.Hour, "how long BenchmarkSoak runs")

const soakPeriods = 6

// BenchmarkSoak keeps the app busy with the board open, and fails if anything keeps growing.
func BenchmarkSoak(b *testing.B) {
	a := desk.Start(b, desk.Options{}).NewApp()
	s := newRepository(b, a.App, 100)
	a.LaunchAs(a.Desktop(desk.Release))
	a.WaitWindow()
	a.Set("keep-runs", 20, "pause-after-failures", 0, "max-concurrent", 4)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	for _, fields := range []task.Patch{
		{"name": "tick", "every": "2s", "command": "date", "webhook": receiver.URL},
		{"name": "fails", "every": "5s", "command": "false"},
		{"name": "chatty", "every": "7s", "command": "seq 20000; sleep 1", "shell": true},
		{"name": "overlaps", "every": "4s", "command": "sleep 60", "timeout": "6s"},
		{"name": "agent", "every": "5s", "prompt": "Work", "notify": "never"},
		{"name": "follows", "after": []string{"agent"}, "command": "true", "notify": "never"},
		{"name": "edits", "cron": "@yearly", "prompt": "Edit", "workdir": s.repo, "worktree": true, "check": "true", "notify": "never"},
	} {
		a.Add(fields)
	}
	gauges := []struct {
		name    string
		read    func() int
		samples [soakPeriods][]int
	}{
		{name: "Live heap after a collection (KiB)", read: func() int { return rig.Do(a.App, ops.AppStatus, ops.None{}).LiveHeap >> 10 }},
		{name: "App's private memory (KiB)", read: func() int { return memoryOf("Anonymous:", a.PID()) }},
		{name: "WebKit's private memory (KiB)", read: func() int { return memoryOf("Anonymous:", a.Children("WebKit")...) }},
		{name: "Descriptors", read: func() int { open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", a.PID())); return len(open) }},
		{name: "Goroutines", read: func() int { return rig.Do(a.App, ops.AppStatus, ops.None{}).Goroutines }},
		{name: "Threads", read: func() int { return procSum(fmt.Sprintf("/proc/%d/status", a.PID()), "Threads:") }},
		{name: "Home (KiB)", read: func() int { return diskUse(string(a.Home)) }},
	}
	period, landings := *soakFor/soakPeriods, 0
	for p := range soakPeriods {
		for end := time.Now().Add(period); time.Now().Before(end); landings++ {
			s.landResult(landings)
			churn(b, a.App)
			rig.Do(a.App, ops.RunMarkRead, ops.ReadMark{All: true}) // what is unread outlasts keep-runs
			for i := range gauges {
				gauges[i].samples[p] = append(gauges[i].samples[p], gauges[i].read())
			}
		}
	}
	t := newTable("Median")
	for _, gauge := range gauges {
		var medians []int
		for p, samples := range gauge.samples {
			medians = append(medians, median(samples))
			t.set(gauge.name, fmt.Sprint("To ", period*time.Duration(p+1)), strconv.Itoa(medians[p]))
		}
		if slices.Min(medians[soakPeriods-2:]) > medians[1]*110/100+3 { // the first period fills caches and history
			b.Errorf("%s keeps growing: %v", gauge.name, medians)
		}
	}
	runs := 0
	for _, day := range rig.Do(a.App, ops.RunStats, ops.StatsQuery{Days: 2}).Days {
		runs += day.Done + day.Failed + day.Stopped + day.Skipped
	}
	t.print()
	fmt.Printf("%d runs, of which %d were in copies and landed.\n\n", runs, landings)
}

// landResult has an agent leave a result, which is read and merged. One in four is first discarded and brought back.
func (s *shop) landResult(n int) {
	s.Write("shop/fake-agent.script", fmt.Sprintf("write edited %d\ndone\n", n))
	s.sh("git add .; git commit -qm Moved")
	s.OK("run", "--wait", "edits")
	s.OK("review")
	s.OK("diff", "edits")
	if n%4 == 3 { // left so, it would outlast keep-runs by a month
		s.OK("discard", "edits")
		s.OK("undo", "edits")
	}
	s.OK("merge", "edits")
	s.sh(fmt.Sprint("grep -qx ", n, " edited"))
}

// churn is a few seconds of comings and goings: event readers, a followed log, and a task's whole life.
func churn(b *testing.B, a *rig.App) {
	token := rig.Do(a, ops.AppToken, ops.TokenRequest{}).Token
	for range 3 {
		request, _ := http.NewRequest(http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/api/queue/events", a.Port), nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request) //nolint:bodyclose // deferred below; the goroutine hides that from the linter
		must(b, err)
		defer response.Body.Close()
		go func() { _, _ = io.Copy(io.Discard, response.Body) }()
	}
	a.OK("add", "--name", "passing", "--notify", "never", "--shell", "echo one; sleep 1; echo two")
	a.OK("logs", "-f", "passing")
	a.OK("rm", "passing")
	time.Sleep(4 * time.Second)
}

func diskUse(dir string) (kib int) {
	var size int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil { // runs are pruned meanwhile
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return int(size >> 10)
}
