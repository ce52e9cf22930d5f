//go:build linux

package procs

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// restoreAsTold copies the backup that a refusal offers, and does nothing else.
func restoreAsTold(a *rig.App) {
	a.T.Helper()
	out := a.CLI("serve", "--port", "0")
	wantRefusal(a, out, "is missing", a.Home.Backups())
	backup, err := os.ReadFile(regexp.MustCompile(`copy (\S+\.db)`).FindStringSubmatch(out.Stderr)[1])
	must(a.T, err)
	must(a.T, os.WriteFile(a.Home.Database(), backup, 0o600))
	a.Start()
}

func TestADeletedDatabaseIsMissedAndItsBackupOffered(t *testing.T) {
	a := serve(t)
	script(a, "kept", "true")
	a.Wait("kept")
	a.Quit()
	a.Start()
	script(a, "later", "true")
	a.Wait("later")
	a.Kill() // which leaves a log that does not fit the backup
	must(t, os.Remove(a.Home.Database()))
	restoreAsTold(a)
	if want(a, "kept", task.Done, ""); a.CLI("show", "later").Code != 1 {
		t.Error("the lost database's log was applied to the backup")
	}
}

func TestADatabaseDeletedUnderTheAppIsRescued(t *testing.T) {
	a := serve(t)
	script(a, "kept", "true")
	a.Wait("kept")
	must(t, os.Remove(a.Home.Database()))
	wantRefusal(a, a.CLI("add", "--", "true"), "was removed", "rescued.db")
	a.Quit()
	restoreAsTold(a)
	want(a, "kept", task.Done, "")
}

func TestWithoutABackupTheLossIsToldOf(t *testing.T) {
	a := serve(t)
	if strings.Contains(a.OK("status")+a.Stderr(), "missing") {
		t.Error("a new home has lost nothing")
	}
	a.Kill()
	files, _ := filepath.Glob(a.Home.Database() + "*")
	for _, file := range files {
		must(t, os.Remove(file))
	}
	a.Start()
	rig.Until(t, "the log to say so", func() bool { return strings.Contains(a.Stderr(), "was missing") })
	if status := a.OK("status"); !strings.Contains(status, "was missing") {
		t.Error(status)
	}
}

func TestAnUnreadableTaskIsNotExportedAsWhole(t *testing.T) {
	a := serve(t)
	a.OK("add", "--name", "job", "--cron", "@yearly", "--", "true")
	a.Quit()
	db, err := sql.Open("sqlite", a.Home.Database())
	must(t, err)
	_, err = db.Exec(`UPDATE definitions SET spec = '{'`)
	must(t, errors.Join(err, db.Close()))
	a.Start()
	if out := a.CLI("export", "job"); out.Code != 1 || out.Stdout != "" || !strings.Contains(out.Stderr, "cannot be read") {
		t.Error(out)
	}
}
