package mcp_test

import (
	"fmt"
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
