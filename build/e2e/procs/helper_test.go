//go:build linux

// Package procs tests what the real program does with processes, and how it fares when
// they, the machine or the disk fail.
package procs

import (
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// gated notes that it ran, and goes on when the test makes the file "go".
const gated = `echo ran >>ran; echo before; until test -e go; do sleep 0.02; done; echo after; exit 42`

func serve(t *testing.T) *rig.App {
	t.Parallel()
	return rig.Serve(t)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script queues a shell script, with flags for errand add.
func script(a *rig.App, name, text string, flags ...string) {
	a.T.Helper()
	a.OK(slices.Concat([]string{"add", "--name", name}, flags, []string{"--", "sh", "-c", text})...)
}

// agent queues a prompt for the fake agent, which follows these actions.
func agent(a *rig.App, name, actions string) {
	a.T.Helper()
	a.Write("fake-agent.script", actions)
	a.OK("add", "--name", name, "--agent", "claude", "Do the work")
}

func awaitOutput(a *rig.App, name, text string) {
	a.T.Helper()
	rig.Until(a.T, "the output "+text, func() bool {
		chunk, _ := rig.Try(a, ops.RunLog, ops.LogQuery{RunRef: ops.RunRef{Name: name}})
		return strings.Contains(chunk.Text, text)
	})
}

func want(a *rig.App, name string, state task.State, reason task.Reason) ops.RunDetail {
	a.T.Helper()
	run := a.Wait(name)
	if run.State != state || run.Reason != reason {
		a.T.Fatalf("%s ended %s %s, not %s %s: %s\n%.500s", name, run.State, run.Reason, state, reason, run.Message, run.Output)
	}
	return run
}

func jobs(a *rig.App) []rig.Process {
	return slices.DeleteFunc(a.Processes(), func(p rig.Process) bool { return p.Round() != "" })
}

func awaitSleepers(a *rig.App, count int) {
	a.T.Helper()
	rig.Until(a.T, "the job's children", func() bool {
		return len(slices.DeleteFunc(jobs(a), func(p rig.Process) bool { return p.Args[0] != "sleep" || p.Args[1] != "600" })) == count
	})
}

// wantNothingLeft is for a run that has ended. Its jobs must be gone already; only its
// supervisor may take a moment more.
func wantNothingLeft(a *rig.App) {
	a.T.Helper()
	rig.Until(a.T, "the login shell", func() bool { return !slices.ContainsFunc(a.Processes(), rig.Process.AsksShell) })
	if left := jobs(a); len(left) > 0 {
		a.T.Errorf("left running: %v", left)
	}
	rig.Until(a.T, "the supervisor to exit", func() bool { return len(jobs(a)) == len(a.Processes()) })
}
