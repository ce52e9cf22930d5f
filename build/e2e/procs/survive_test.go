//go:build linux

package procs

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// install puts a fresh copy of the program in place, as a package manager does.
func install(a *rig.App) {
	a.Program = filepath.Join(a.User, "errand")
	must(a.T, exec.Command("cp", "--remove-destination", rig.Errand(a.T), a.Program).Run())
}

func TestRunOutlivesTheApp(t *testing.T) {
	for name, leave := range map[string]func(*rig.App){
		"killed":     (*rig.App).Kill,
		"quit":       (*rig.App).Quit,
		"terminated": func(a *rig.App) { must(a.T, syscall.Kill(a.PID(), syscall.SIGTERM)); a.WaitExit() },
		"upgraded":   func(a *rig.App) { install(a); a.Quit() },
		"gone until it has ended": func(a *rig.App) {
			a.Kill()
			a.Write("go", "")
			rig.Until(a.T, "the job to end", func() bool { return len(a.Processes()) == 0 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := rig.New(t)
			install(a)
			a.Start()
			script(a, "job", gated)
			awaitOutput(a, "job", "before")
			leave(a)
			a.Start()
			awaitOutput(a, "job", "before")
			a.Write("go", "")
			run := want(a, "job", task.Failed, task.ReasonExit)
			if log := a.OK("logs", "job"); task.Value(run.ExitCode) != 42 || log != "before\nafter\n" || a.Read("ran") != "ran\n" || len(a.Runs("job")) != 1 {
				t.Errorf("exit code %d, log %q, ran %q", task.Value(run.ExitCode), log, a.Read("ran"))
			}
		})
	}
}

func TestAppOutlivesItsProgramFile(t *testing.T) {
	t.Parallel()
	a := rig.New(t)
	install(a)
	a.Start()
	must(t, os.Remove(a.Program))
	a.Program = rig.Errand(t)
	script(a, "job", "true")
	want(a, "job", task.Done, "")
}

func TestTimeoutHoldsWhileTheAppIsDown(t *testing.T) {
	a := serve(t)
	script(a, "slow", "sleep 600; :", "--timeout", "2s")
	rig.Until(t, "the job", func() bool { return a.Read(".errand/runs/1/1/started") != "" })
	a.Kill()
	rig.Until(t, "the timeout", func() bool { return len(a.Processes()) == 0 })
	a.Start()
	want(a, "slow", task.Failed, task.ReasonTimeout)
}

func TestAdoptedRunCanBeStopped(t *testing.T) {
	a := serve(t)
	script(a, "job", "sleep 600; :")
	awaitSleepers(a, 1)
	a.Kill()
	a.Start()
	a.OK("stop", "job")
	want(a, "job", task.Stopped, task.ReasonUser)
	wantNothingLeft(a)
}

// powerCut kills everything, loses the unflushed start markers, and dates the rounds to an earlier boot.
func powerCut(a *rig.App) {
	a.Kill()
	for _, supervisorsOnly := range []bool{true, false} { // first those who would write a result
		rig.Until(a.T, "the processes to die", func() (none bool) {
			none = true
			for _, p := range a.Processes() {
				if p.Round() != "" || !supervisorsOnly {
					none = syscall.Kill(p.PID, syscall.SIGKILL) != nil && none
				}
			}
			return none
		})
	}
	specs, _ := filepath.Glob(a.Home.Path("runs", "*", "*", "spec.json"))
	for _, path := range specs {
		spec, err := os.ReadFile(path)
		must(a.T, err)
		must(a.T, os.WriteFile(path, regexp.MustCompile(`"boot":"`).ReplaceAll(spec, []byte("${0}earlier")), 0o600))
		must(a.T, os.Remove(filepath.Join(filepath.Dir(path), "started")))
	}
}

func TestAPowerCutThatLosesEveryFileOfARoundRepeatsNothing(t *testing.T) {
	a := serve(t)
	script(a, "command", gated)
	awaitOutput(a, "command", "before")
	powerCut(a)
	must(t, errors.Join(os.RemoveAll(a.Home.Path("runs")), os.RemoveAll(a.Home.Path("started"))))
	db, err := sql.Open("sqlite", a.Home.Database())
	must(t, err)
	_, err = db.Exec(`UPDATE details SET snapshot = replace(snapshot, '"boot":"', '"boot":"earlier')`)
	must(t, errors.Join(err, db.Close()))
	a.Write("go", "")
	a.Start()
	if run := want(a, "command", task.Failed, task.ReasonInterrupted); a.Read("ran") != "ran\n" {
		t.Errorf("ran %q: %s", a.Read("ran"), run.Message)
	}
}

func TestAfterARebootAnAgentResumesAndACommandDoesNot(t *testing.T) {
	a := serve(t)
	script(a, "command", gated)
	agent(a, "agent", "say halfway\nhang\n---\ndone\n")
	script(a, "waiting", "true")
	awaitOutput(a, "command", "before")
	awaitOutput(a, "agent", "halfway")
	powerCut(a)
	a.Start()

	if run := want(a, "command", task.Failed, task.ReasonInterrupted); a.Read("ran") != "ran\n" || run.Output != "before\n" {
		t.Errorf("ran %q, output %q", a.Read("ran"), run.Output)
	}
	want(a, "waiting", task.Done, "")
	want(a, "agent", task.Done, "")
	var calls []struct {
		Session string
		Resumed bool
	}
	must(t, json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(a.Read("fake-agent.script.calls")), "\n", ",")+"]"), &calls))
	if len(calls) != 2 || !calls[1].Resumed || calls[1].Session != calls[0].Session {
		t.Errorf("%+v", calls)
	}
}
