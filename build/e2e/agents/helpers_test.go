//go:build linux

// Package agents tests the goal loop through the real program: against a scripted agent for
// every kind of trouble, and against the real CLIs on the mock model.
package agents

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

var toolchains = flag.Bool("toolchains", false, "also compile Go from nothing, and try each way to keep caches with both CLIs")

var allAgents = flag.Bool("all-agents", false, "also run Gemini CLI and OpenCode; install them with build/agents/install all")

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // these tests mostly wait; the command line still wins
	os.Exit(m.Run())
}

// app is a running scheduler whose agents follow scripts.
type app struct{ *rig.App }

func serve(t *testing.T) app {
	t.Helper()
	t.Parallel()
	a := app{rig.Serve(t)}
	a.Set("retry-delay", "10ms")
	return a
}

// script makes an agent task in a folder of its name. Actions are parted by "; ", and
// rounds by " | ".
func (a app) script(name, script string, fields task.Patch) {
	a.T.Helper()
	path := a.Write(name+".script", strings.NewReplacer(" | ", "\n---\n", "; ", "\n").Replace(script)+"\n")
	a.Write(name+"/README", "")
	all := task.Patch{"name": name, "prompt": "Mend the shop", "workdir": a.path(name), "maxAttempts": 1, "env": map[string]string{"FAKE_AGENT_SCRIPT": path}}
	maps.Copy(all, fields)
	a.Add(all)
}

func (a app) path(names ...string) string { return filepath.Join(a.User, filepath.Join(names...)) }

// call is one start of the scripted agent.
type call struct {
	Args            []string
	Prompt, Session string
	Resumed         bool
	PID             int
}

func (a app) calls(name string) (calls []call) {
	data, _ := os.ReadFile(a.path(name + ".script.calls"))
	for line := range bytes.Lines(data) {
		var c call
		if json.Unmarshal(line, &c) == nil {
			calls = append(calls, c)
		}
	}
	return calls
}

// ends waits for a run, checks its state and reason, and that it has left no process.
func (a app) ends(name, want string) ops.RunDetail {
	a.T.Helper()
	run := a.Wait(name)
	if got := strings.TrimSpace(fmt.Sprint(run.State, " ", run.Reason)); got != want || run.Reason != "" && run.Message == "" {
		a.T.Fatalf("%s ended %q, want %q\n%s\n%.3000s", name, got, want, run.Report, run.Output)
	}
	a.quiet()
	return run
}

// quiet waits until nothing but the scheduler has this home in its environment.
func (a app) quiet() {
	a.T.Helper()
	mark := []byte("ERRAND_HOME=" + string(a.Home) + "\x00")
	rig.Until(a.T, "the run's processes to end", func() bool {
		files, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, file := range files {
			if env, _ := os.ReadFile(file); bytes.Contains(env, mark) && file != fmt.Sprintf("/proc/%d/environ", a.PID()) {
				return false
			}
		}
		return true
	})
}

// rerun runs a task by hand, to its end.
func (a app) rerun(name, want string) ops.RunDetail {
	a.T.Helper()
	a.OK("run", name)
	return a.ends(name, want)
}

// transcript gives the text of a run's events of one kind.
func (a app) transcript(name, kind string) string {
	a.T.Helper()
	var text strings.Builder
	for batch := (ops.Transcript{}); !batch.Ended; {
		batch = rig.Do(a.App, ops.RunTranscript, ops.TranscriptQuery{RunRef: ops.RunRef{Name: name}, Cursor: batch.Cursor, Wait: true})
		for _, e := range batch.Events {
			if e.Kind == kind {
				text.WriteString(e.Text + "\n")
			}
		}
	}
	return text.String()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
