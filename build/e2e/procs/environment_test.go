//go:build linux

package procs

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/task"
)

// program makes an executable file. A child writes it: one that this process had open
// during another test's fork could not be run yet.
func program(a *rig.App, name, content string) string {
	path := filepath.Join(a.User, name)
	must(a.T, exec.Command("install", "-D", a.Write("draft", content), path).Run())
	return path
}

func TestJobsGetTheLoginEnvironment(t *testing.T) {
	t.Parallel()
	a := rig.New(t)
	a.Env = append(a.Env, "SHELL=/bin/bash", "APP=app", "TASK=app")
	a.Write(".bash_profile", `echo Welcome; read -r answer; export PATH=~/tools:/usr/bin:/bin KEY=swordfish APP=login TASK=login`)
	program(a, "tools/my-tool", "#!/bin/sh\necho $(echo $KEY | tr a-z A-Z) $APP $TASK\n")
	a.Start()
	a.OK("add", "--name", "job", "--env", "TASK=task", "--", "my-tool")
	if run := want(a, "job", task.Done, ""); run.Output != "SWORDFISH app task\n" {
		t.Errorf("output %q", run.Output)
	}
	a.Quit()
	eachFile(a, string(a.Home), func(path string, data []byte) {
		if bytes.Contains(data, []byte("swordfish")) {
			t.Error("the login's key is in", path)
		}
	})
}

func TestProfileThatHangsOnlyDelaysJobs(t *testing.T) {
	t.Parallel()
	a := rig.New(t)
	a.Write(".profile", `PATH=/usr/bin:/bin; case $- in *i*) sleep 600;; esac`)
	a.Start()
	awaitSleepers(a, 1)
	script(a, "job", "true")
	want(a, "job", task.Done, "")
	rig.Until(t, "the shell to be ended", func() bool { return len(a.Processes()) == 0 })
}

func TestInterpreterBesideTheCLI(t *testing.T) {
	a := serve(t)
	a.Set("agents.claude.command", program(a, "nvm/bin/claude", "#!/usr/bin/env its-node\n"))
	agent(a, "missing", "done\n")
	if run := want(a, "missing", task.Failed, task.ReasonSpawn); !strings.Contains(run.Message, "its-node") {
		t.Errorf("message %q", run.Message)
	}
	program(a, "nvm/bin/its-node", "#!/bin/sh\nshift; exec '"+rig.FakeAgent(t)+"' \"$@\"\n")
	agent(a, "found", "done\n")
	want(a, "found", task.Done, "")
}
