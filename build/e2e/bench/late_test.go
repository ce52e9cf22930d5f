//go:build linux

package bench_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// during begins an operation just before a due time of a task that is due every second, and
// records how late the latest of its processes ran until the operation was over.
func (d *doors) during(what string, operation func()) {
	due := d.Task("clock").NextRunAt.Std().Add(time.Second)
	time.Sleep(time.Until(due) - 10*time.Millisecond)
	took := once(operation)
	var latest time.Duration
	for end := time.Now().Add(200 * time.Millisecond); due.Before(end); due = due.Add(time.Second) {
		rig.Until(d.b, "the clock's next start", func() bool {
			time.Sleep(time.Until(due) + 50*time.Millisecond)
			for line := range strings.Lines(d.Read("ticks")) {
				if nanos, _ := strconv.ParseInt(strings.TrimSpace(line), 10, 64); nanos >= due.UnixNano() {
					latest = max(latest, time.Unix(0, nanos).Sub(due))
					return true
				}
			}
			return false
		})
	}
	d.record("Due start late by, during "+what, latest)
	d.record("That takes: "+what, took)
}

// lateness tries each operation whose work grows with the home or the request.
func (d *doors) lateness(tasks int) {
	d.Add(task.Patch{"name": "clock", "every": "1s", "shell": true, "command": "date +%s%N >>ticks", "workdir": d.User, "notify": "never"})
	d.during("nothing", func() { time.Sleep(3 * time.Second) })
	d.during("`GET /v1/jobs`", func() { d.send(http.MethodGet, "/v1/jobs", "") })
	d.during("`errand ls`", func() { d.cli("ls") })
	d.during("`errand ls --json`", func() { d.cli("ls --json") })
	d.during("a prompt of 2 MiB", func() {
		d.Add(task.Patch{"every": "1d", "prompt": strings.Repeat("Some words.\n", task.MaxPromptBytes/12)})
	})
	many := min(tasks, 10_000)
	d.lateSettings(many)
	d.lateBatches(many)
	d.lateHistory(many)

	d.Write("list", strings.Join(numbered("item-", tasks), "\n"))
	d.Add(task.Patch{"name": "polls", "every": "1d", "each": "cat list", "workdir": d.User, "command": "true"})
	d.during("a poll with a new item for each task", func() { rig.Do(d.App, ops.TaskRun, ops.RunRequest{Name: "polls"}) })

	d.Quit()
	must(d.b, os.RemoveAll(d.Home.Backups()))
	d.Start()
	d.during("the daily backup", func() {
		rig.Until(d.b, "the backup", func() bool {
			made, _ := filepath.Glob(filepath.Join(d.Home.Backups(), "errand-*"))
			return len(made) > 0
		})
	})
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i+1))
	}
	return names
}

func (d *doors) lateSettings(many int) {
	d.Set("workspaces.shop.workdir", d.User, "agents.quick.command", "true")
	var files []ops.TaskFile
	for _, name := range numbered("filed-", many) {
		files = append(files, ops.TaskFile{File: name + ".md", Text: "---\ncron: 0 9 29 2 *\nworkdir: shop\nagent: quick\n---\nWork\n"})
	}
	d.during("`apply` of up to 1,000 new files", func() { rig.Do(d.App, ops.TaskApply, ops.Application{Files: files[:min(many, 1000)]}) })
	d.during("`apply` of up to 10,000", func() { rig.Do(d.App, ops.TaskApply, ops.Application{Files: files}) })
	d.during("a change of a default", func() { d.cli("config set max-rounds 7") })
	d.during("a change of time zone", func() { d.cli("config set timezone Asia/Tokyo") })
	d.during("renaming a workspace", func() { rig.Do(d.App, ops.SettingsRename, ops.NewName{From: "workspaces.shop", To: "store"}) })
	d.during("renaming a preset", func() { rig.Do(d.App, ops.SettingsRename, ops.NewName{From: "agents.quick", To: "fast"}) })
}

func (d *doors) lateBatches(many int) {
	for _, action := range []string{"pause", "resume", "archive", "delete"} {
		d.during(fmt.Sprintf("a batch of up to 10,000: %s", action), func() {
			results := rig.Do(d.App, ops.TaskBatch, ops.Batch{Action: action, Names: numbered("task-", many)}).Results
			if i := slices.IndexFunc(results, func(r ops.BatchResult) bool { return r.Error != "" }); i >= 0 {
				d.b.Fatal(results[i])
			}
		})
	}
}

func (d *doors) lateHistory(many int) {
	d.Set("keep-runs", 10_000)
	past := slices.Repeat([]ops.RunWithOutput{{Run: task.Run{State: task.Done, Unread: true}, Output: "Done."}}, min(many, 2000))
	d.during("importing a task with up to 2,000 runs", func() {
		rig.Do(d.App, ops.TaskImport, ops.ImportedTask{ID: "imported", Task: task.Patch{"name": "imported", "command": "true"}, Runs: past})
	})
	d.during("marking all as read", func() { rig.Do(d.App, ops.RunMarkRead, ops.ReadMark{All: true}) })
	d.Set("keep-runs", 20)
	d.during("pruning them", func() { d.cli("run --wait imported") })
	d.during("deleting that task", func() { d.cli("rm imported") })
}
