//go:build unix

package engine_test

import (
	"database/sql"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

// query runs SQL beside the engine, and gives the first value that it returns.
func (w *world) query(text string) (value string) {
	w.t.Helper()
	db, err := sql.Open("sqlite", w.home.Database()+"?_pragma=busy_timeout(5000)")
	if err == nil {
		defer func() { _ = db.Close() }()
		err = db.QueryRowContext(w.t.Context(), text).Scan(&value)
	}
	if err != nil {
		w.t.Fatal(text, ": ", err)
	}
	return value
}

// spoil changes the database between two starts.
func (w *world) spoil(change string) {
	w.t.Helper()
	w.stop()
	w.query(change + " RETURNING 1")
	w.start()
}

// expectAllListed asks for everything that reads many rows.
func (w *world) expectAllListed(tasks int) {
	w.t.Helper()
	do(w, ops.AppToday, ops.None{})
	do(w, ops.AppDigest, ops.DigestQuery{})
	do(w, ops.QueueList, ops.Page{})
	do(w, ops.RunList, ops.RunQuery{})
	whole, brief := do(w, ops.TaskList, ops.TaskQuery{Runs: 5, Output: true}), do(w, ops.TaskRows, ops.TaskQuery{})
	if len(whole.Tasks) != tasks || len(brief.Rows) != tasks || w.status().Problem != "" {
		w.t.Errorf("%d tasks and %d rows listed, want %d; problem %q", len(whole.Tasks), len(brief.Rows), tasks, w.status().Problem)
	}
}

func TestAnUnreadableTaskStopsNoOther(t *testing.T) {
	for name, damage := range map[string]string{
		"cut":        `UPDATE definitions SET spec = substr(spec, 1, 20)`,
		"wrong type": `UPDATE definitions SET spec = json_set(spec, '$.command', 7)`,
		"empty":      `UPDATE definitions SET spec = ''`,
		"hollow":     `UPDATE definitions SET spec = '{}'`,
		"gone":       `DELETE FROM definitions`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.add("first", "cron", "@yearly")
			w.add("mended", "cron", "0 9 * * *")
			w.add("deleted", "cron", "0 9 * * *", "after", []string{"first"})
			w.add("sound", "cron", "0 9 * * *")
			w.spoil(damage + ` WHERE task IN (2, 3)`)
			w.until("both to be shown", func() bool { return w.status().NeedsYou == 2 })
			const stored = `SELECT coalesce((SELECT spec FROM definitions WHERE task = 3), 'none')`
			before := w.query(stored)
			do(w, ops.TaskUpdate, ops.TaskChange{Name: "first", Task: task.Patch{"name": "renamed"}})
			w.set("timezone", "Etc/UTC")
			w.reach("03-01 09:00")
			w.expect("sound", "done 03-01 09:00")
			w.expect("mended", "failed:spawn", "failed:spawn 03-01 09:00")
			w.expectAllListed(4)
			if shown := w.task("mended"); !strings.Contains(shown.LastRun.Message, "cannot be read") || w.query(stored) != before {
				t.Errorf("shown as %+v; stored as %q, was %q", shown.LastRun, w.query(stored), before)
			}

			do(w, ops.TaskDelete, ops.Name{Name: "deleted"})
			do(w, ops.TaskUpdate, ops.TaskChange{Name: "mended", Task: task.Patch{"command": "true"}})
			w.reach("03-02 09:00")
			w.expect("mended", "failed:spawn", "failed:spawn 03-01 09:00", "done 03-02 09:00")
			w.expectAllListed(3)
		})
	}
}

func TestAnUnreadableScheduleFailsItsRun(t *testing.T) {
	w := newWorld(t)
	w.add("a", "cron", "0 9 * * *")
	w.add("b", "cron", "0 9 * * *")
	w.spoil(`UPDATE definitions SET spec = json_set(spec, '$.cron', 'what') WHERE task = 1`)
	w.reach("03-01 09:00")
	w.expect("a", "failed:spawn 03-01 09:00")
	w.expect("b", "done 03-01 09:00")
	do(w, ops.TaskCreate, ops.NewTask{Replace: true, Task: task.Patch{"name": "a", "command": "true", "cron": "0 10 * * *"}})
	w.reach("03-01 10:00")
	w.expect("a", "failed:spawn 03-01 09:00", "done 03-01 10:00")
}

func TestUnreadableDetailsFailOnlyTheirRun(t *testing.T) {
	for name, damage := range map[string]string{
		"rounds":     `UPDATE details SET rounds = '[{'`,
		"progress":   `UPDATE details SET progress = '['`,
		"snapshot":   `UPDATE details SET snapshot = '{"spec'`,
		"wrong type": `UPDATE details SET snapshot = '{"spec":7}'`,
		"gone":       `DELETE FROM details`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.set("max-concurrent", 3)
			w.add("ended")
			w.add("later", "cron", "@yearly", "after", []string{"ended"})
			w.add("retries", "command", "false", "maxAttempts", 2)
			w.rest()
			w.addHeld("running")
			w.spoil(damage)
			w.release("running")
			w.reach("03-01 09:00")
			w.expect("running", "failed:interrupted")
			w.expect("retries", "failed:interrupted")
			w.run("later")
			w.expect("later", "done")
			w.expectAllListed(4)
			for _, name := range []string{"ended", "retries", "running"} {
				do(w, ops.RunGet, ops.RunRef{Name: name})
				do(w, ops.TaskDelete, ops.Name{Name: name})
			}
		})
	}
}

func TestUnreadableDenialsStayADenial(t *testing.T) {
	w := newWorld(t)
	w.add("a")
	w.rest()
	w.spoil(`UPDATE runs SET denials = '[{'`)
	if w.expectAllListed(1); !w.runs("a")[0].Denied() {
		t.Errorf("%+v", w.runs("a"))
	}
}

func TestUnreadableSettings(t *testing.T) {
	w := newWorld(t)
	w.set("access", "read-only")
	w.add("a", "cron", "0 9 * * *")
	w.spoil(`UPDATE state SET value = '{"maxConcurrent":9,"paused":"' WHERE key NOT LIKE '%(spare)'`)
	w.reach("03-01 09:00")
	w.expect("a", "done 03-01 09:00")
	if s := w.engine.Settings(); s.Defaults.Access != task.ReadOnly || s.MaxConcurrent != 2 || !strings.Contains(w.status().Warning, "spare copy") {
		t.Errorf("%+v, with the warning %q", s, w.status().Warning)
	}

	w.spoil(`UPDATE state SET value = 'null'`)
	if w.expectAllListed(1); !w.status().Paused || !strings.Contains(w.status().Warning, "defaults apply") {
		t.Errorf("%+v", w.status())
	}
	w.set("paused", false)
	w.reach("03-02 09:00")
	if w.expect("a", "done 03-01 09:00", "done 03-02 09:00"); w.status().Warning != "" {
		t.Error(w.status().Warning)
	}
}
