//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"errand/core/ops"
)

func TestAgentsTakeTurnsInACheckoutThatWasNeverSeen(t *testing.T) {
	w := newWorld(t)
	for _, dir := range []string{"shop/.git/HEAD", "shop/a", "shop/b"} {
		if err := os.MkdirAll(filepath.Join(w.dir, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	w.set("dispatch", false, "workspaces.a", w.dir, "workspaces.b", w.dir)
	w.addAgent("a", w.held("a"), "workdir", "a")
	w.addAgent("b", w.held("b"), "workdir", "b")
	w.set("dispatch", true, "workspaces.a.workdir", w.dir+"/shop/a", "workspaces.b.workdir", w.dir+"/shop/b")
	w.until("one to run and one to wait for the folder", func() bool {
		a, b := w.runs("a")[0], w.runs("b")[0]
		return w.status().Running == 1 && a.Reason+b.Reason == "folder" && a.WaitUntil+b.WaitUntil == 0
	})
	w.release("a")
	w.release("b")
	w.until("both to end", func() bool { return w.status().Running+w.status().Waiting == 0 })
}

func TestAnInheritedZoneReachesTimelineRowsAndPreview(t *testing.T) {
	w := newWorld(t)
	w.set("timezone", "Asia/Tokyo", "workspaces.india", w.dir, "workspaces.india.timezone", "Asia/Kolkata")
	w.add("india", "workdir", "india", "cron", "0 15,20 * * *")
	w.add("japan", "cron", "0 20,22 * * *")
	w.add("own", "workdir", "india", "cron", "0 17,18 * * *", "timezone", "UTC")
	var hours []int
	for _, hour := range do(w, ops.AppToday, ops.None{}).Hours {
		for range hour.Due {
			hours = append(hours, hour.At.Std().UTC().Hour())
		}
	}
	if want := []int{9, 11, 13, 14, 17, 18}; !slices.Equal(hours, want) {
		t.Errorf("due in the hours %v UTC, want %v", hours, want)
	}
	var zones []string
	for _, row := range do(w, ops.TaskRows, ops.TaskQuery{Order: "name"}).Rows {
		zones = append(zones, row.Timezone)
	}
	w.set("workdir", "india")
	zones = append(zones, do(w, ops.TaskRows, ops.TaskQuery{Name: "japan"}).Rows[0].Timezone, do(w, ops.SchedulePreview, ops.PreviewQuery{Cron: "@daily"}).Timezone)
	if want := []string{"Asia/Kolkata", "Asia/Tokyo", "UTC", "Asia/Kolkata", "Asia/Kolkata"}; !slices.Equal(zones, want) {
		t.Errorf("got %q", zones)
	}
}

func TestOnlyFoldersInUseAreRemembered(t *testing.T) {
	w := newWorld(t)
	w.addAgent("kept", "true", "workdir", w.dir, "cron", "@yearly")
	w.addAgent("deleted", "true", "workdir", t.TempDir(), "cron", "@yearly")
	do(w, ops.TaskDelete, ops.Name{Name: "deleted"})
	left := func() string {
		return w.query(`SELECT group_concat(DISTINCT value ->> '$') FROM state WHERE key LIKE 'root:%'`)
	}
	for end := time.Now().Add(time.Minute); left() != w.dir; time.Sleep(10 * time.Millisecond) {
		if w.pass(61); time.Now().After(end) {
			t.Fatalf("left: %s", left())
		}
	}
}
