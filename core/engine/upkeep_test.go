//go:build unix

package engine_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"errand/core/ops"
)

func TestCachesGoWithTheirTaskOrPastTheirLimits(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"small", "huge", "old", "deleted"} {
		w.addAgent(name, "true")
	}
	w.addAgent("busy", w.held("busy"))
	w.until("one run", func() bool { s := w.status(); return s.Running == 1 && s.Waiting == 0 })
	w.sh(string(w.home), `mkdir -p cache/busy cache/deleted/locked; chmod 0 cache/deleted/locked; truncate -s 6G cache/huge/file cache/busy/file; touch -t 202001010000 cache/old`)
	do(w, ops.TaskDelete, ops.Name{Name: "deleted"})
	w.jump("03-01 10:00")
	left := func() string { return w.sh(string(w.home), "ls -A cache; ls -A trash 2>/dev/null || true") }
	for end := time.Now().Add(time.Minute); left() != "busy\nsmall"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("left: %s", left())
		}
	}
}

func TestAnAgentThatWasJustInstalledBecomesTheDefault(t *testing.T) {
	w := newWorld(t)
	program := filepath.Join(w.dir, "codex")
	w.set("agents.claude.command", filepath.Join(w.dir, "none"), "agents.codex.command", program)
	do(w, ops.TaskCreate, ops.NewTask{Task: pairs("name", "job", "prompt", "work", "every", "1d", "maxAttempts", 1, "maxUnreachable", 1, "access", "full")})
	if err := os.WriteFile(program, []byte("#!/bin/sh\ntouch ~/ran\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	w.run("job")
	if run := w.runs("job")[0]; run.Agent != "codex" || w.sh(w.dir, "ls ran") != "ran" {
		t.Errorf("%+v", run)
	}
}
