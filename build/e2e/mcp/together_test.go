package mcp_test

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestUpdatesAtOnceAllCount(t *testing.T) {
	a := connect(t)
	a.want("create_task", `{"name":"job","prompt":"Go","paused":true}`, `{"name":"job"}`)
	var updates sync.WaitGroup
	for i := range 20 {
		updates.Go(func() { a.want("update_task", fmt.Sprintf(`{"name":"job","env":{"V%d":"1"}}`, i), `{"name":"job"}`) })
	}
	updates.Wait()
	if env := a.Task("job").Env; len(env) != 20 {
		t.Errorf("got %v", env)
	}
	a.refused("update_task", `{"name":"job","budget":""}`, "budget: there is no value")
	a.refused("create_task", `{"prompt":"Go","access":""}`, "access: there is no value")
	a.refused("create_task", `{"prompt":"Go","allow":[`+strings.Repeat("0,", 1<<20)+`0]}`, "more than 50000 values")
}

func TestADenialShowsWithTheResult(t *testing.T) {
	a := connect(t)
	a.Write("fake-agent.script", "deny Write /etc/hosts\ndone")
	a.OK("add", "--name", "job", "--agent", "claude", "Go")
	for _, shown := range []string{a.OK("wait", "job"), a.OK("show", "job")} {
		if !strings.Contains(shown, "done: denied") || !strings.Contains(shown, "/etc/hosts") {
			t.Errorf("got %s", shown)
		}
	}
	a.want("get_task", `{"name":"job"}`, `{"runs":[{"state":"done","reason":"denied","message":"~/etc/hosts"}]}`)
}

func TestAStoppedAppHangsNoTool(t *testing.T) {
	a := connect(t)
	a.want("list_tasks", `{}`, `{"total":0}`)
	if err := syscall.Kill(a.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	func() {
		defer func() { _ = syscall.Kill(a.PID(), syscall.SIGCONT) }()
		a.refused("list_tasks", `{}`, "has not answered")
	}()
	a.want("list_tasks", `{}`, `{"total":0}`)
}
