//go:build linux

package agents

import (
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestASignOutHoldsTheAgentsOtherRuns(t *testing.T) {
	a := serve(t)
	a.Set("max-concurrent", "1")
	a.Set("pause-after-failures", "1")
	a.script("first", "error 401 OAuth token has expired | done", task.Patch{"every": "24h"})
	assert.Has(t, a.rerun("first", "failed auth").Message, "claude auth login", "errand signed-in claude")
	for _, name := range []string{"second", "third"} {
		a.script(name, "done", nil)
	}
	a.Kill()
	a.Start()
	a.script("own-key", "done", task.Patch{"env": map[string]string{"ANTHROPIC_API_KEY": "own"}})
	a.ends("own-key", "done")
	waiting := a.WaitFor("third", task.Pending, task.ReasonHeld)
	assert.Has(t, waiting.Message, "signed-in")
	assert.Equal(t, "attempts and calls", waiting.Attempts+len(a.calls("second")), 0)
	assert.Has(t, a.CLI("doctor").String(), "token has expired", "errand signed-in claude")
	assert.Has(t, a.CLI("status").String(), "errand signed-in claude")
	assert.Has(t, a.CLI("signed-in", "cluade").String(), "cluade")

	assert.Has(t, a.CLI("signed-in").String(), "claude", "first")
	for _, name := range []string{"second", "third", "first"} {
		a.Wait(name)
	}
	assert.Equal(t, "attempts", a.ends("first", "done").Attempts, 1)
	assert.Equal(t, "held agents", len(rig.Do(a.App, ops.AppToday, ops.None{}).Agents), 0)
}

func TestASuccessEndsTheWaitForASignIn(t *testing.T) {
	a := serve(t)
	a.script("refused", "error 403 Not for this model", nil)
	a.ends("refused", "failed auth")
	a.script("waits", "done", nil)
	a.script("by-hand", "done", nil)
	a.WaitFor("waits", task.Pending, task.ReasonHeld)
	a.Set("max-concurrent", "1")
	a.OK("run", "by-hand")
	a.Wait("waits")
	a.ends("refused", "failed auth")
	a.rerun("by-hand", "done") // which does not queue it a third time
	assert.Equal(t, "calls", len(a.calls("refused")), 2)
}

func TestANewKeyEndsTheWaitForTheOldOne(t *testing.T) {
	a := serve(t)
	a.Set("env", "ANTHROPIC_API_KEY=old")
	a.script("refused", "error 401 invalid x-api-key | done", nil)
	a.ends("refused", "failed auth")
	a.script("waits", "done", nil)
	a.WaitFor("waits", task.Pending, task.ReasonHeld)
	a.Set("env", "ANTHROPIC_API_KEY=new")
	a.Wait("waits")
	a.ends("refused", "done")
	assert.Equal(t, "held agents", len(rig.Do(a.App, ops.AppToday, ops.None{}).Agents), 0)
}
