//go:build linux

package procs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

func TestEmptyingRunsRepeatsNothing(t *testing.T) {
	empty := func(a *rig.App) { must(a.T, os.RemoveAll(a.Home.Path("runs"))) }
	ends := func(a *rig.App) {
		a.Write("go", "")
		if run := want(a, "job", task.Failed, task.ReasonExit); task.Value(run.ExitCode) != 42 || run.Output != "before\nafter\n" {
			a.T.Errorf("%+v", run.RunWithOutput)
		}
	}
	stops := func(a *rig.App) { a.OK("stop", "job"); want(a, "job", task.Stopped, task.ReasonUser) }
	for name, steps := range map[string]func(*rig.App){
		"and a restart": func(a *rig.App) { empty(a); a.Kill(); a.Start(); ends(a) },
		"and two restarts": func(a *rig.App) {
			a.Quit()
			empty(a)
			a.Start()
			a.Kill()
			empty(a)
			a.Start()
			ends(a)
		},
		"and a stop": func(a *rig.App) { empty(a); stops(a) },
		"and both":   func(a *rig.App) { empty(a); a.Kill(); a.Start(); stops(a) },
		"of its files alone": func(a *rig.App) {
			must(a.T, filepath.WalkDir(a.Home.Path("runs"), func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				return os.Remove(path)
			}))
			a.Kill()
			a.Start()
			ends(a)
		},
		"with the result in it": func(a *rig.App) {
			a.Kill()
			a.Write("go", "")
			wantNoProcess(a)
			empty(a)
			a.Start()
			want(a, "job", task.Failed, task.ReasonInterrupted)
		},
		"and the supervisor killed": func(a *rig.App) {
			a.Kill()
			empty(a)
			for _, p := range a.Processes() {
				if p.Round() != "" {
					must(a.T, syscall.Kill(p.PID, syscall.SIGKILL))
				}
			}
			a.Start()
			want(a, "job", task.Failed, task.ReasonInterrupted)
		},
	} {
		t.Run(strings.ReplaceAll(name, " ", "-"), func(t *testing.T) {
			a := serve(t)
			script(a, "job", gated)
			awaitOutput(a, "job", "before")
			steps(a)
			wantNothingLeft(a)
			if markers, _ := os.ReadDir(a.Home.Path("started")); a.Read("ran") != "ran\n" || len(markers) > 0 {
				t.Errorf("ran %q, and left %v", a.Read("ran"), markers)
			}
		})
	}
}

func wantNoProcess(a *rig.App) {
	rig.Until(a.T, "the job to end", func() bool { return len(a.Processes()) == 0 })
}
