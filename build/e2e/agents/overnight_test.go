//go:build linux

package agents

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// yearly keeps a task recurring and yet idle, so that it runs only by hand.
const yearly = "365d"

func (c call) flag(name string) string { return c.Args[slices.Index(c.Args, name)+1] }

func (c call) permissions() string {
	settings, _ := os.ReadFile(c.flag("--settings"))
	return string(settings)
}

func TestAReplyGoesOnInTheSameSession(t *testing.T) {
	a := serve(t)
	a.script("job", "usage 1 100; done | usage 0.5 30; done", task.Patch{"onlyIf": "mkdir once"})
	first := a.ends("job", "done")
	a.OK("reply", "job", "Now the till")
	second := a.ends("job", "done")
	assert.Equal(t, "trigger", second.Trigger, task.ByReply)
	assert.Equal(t, "session", second.SessionID, first.SessionID)
	assert.Equal(t, "cost", task.Value(second.CostUSD), 0.5)
	assert.Equal(t, "tokens", task.Value(second.Tokens), 30)
	assert.Has(t, a.calls("job")[1].Prompt, "Now the till")
	assert.Lacks(t, a.calls("job")[1].Prompt, "Mend the shop")
	assert.Has(t, second.ResumeCommand, "errand attach ")
}

func TestAReplyWhoseSessionIsGone(t *testing.T) {
	a := serve(t)
	a.script("job", `say Mended the door.\nSTATUS: done | lost | done`, nil)
	a.ends("job", "done")
	a.OK("reply", "job", "Now the till")
	a.ends("job", "done")
	assert.Has(t, a.calls("job")[2].Prompt, "Mend the shop", "Mended the door.", "Now the till")
}

func TestAllowOnceOrAlways(t *testing.T) {
	a := serve(t)
	a.script("job", "deny Bash git push; deny WebFetch https://example.com; "+blocked+" | done", task.Patch{"maxUnblocks": 0})
	denials := a.ends("job", "failed blocked").Denials
	allow := []string{denials[0].Allow, denials[1].Allow}
	assert.Equal(t, "offered", strings.Join(allow, ", "), "command:git push, host:example.com")
	for _, always := range []bool{false, true} {
		rig.Do(a.App, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "job"}, Allow: allow, Always: always})
		a.ends("job", "done")
		a.rerun("job", "done")
		calls := a.calls("job")
		reply, next := calls[len(calls)-2], calls[len(calls)-1]
		assert.Has(t, reply.Prompt, "now allow: `command:git push`, `host:example.com`")
		for _, granted := range []string{"Bash(git push *)", "WebFetch(domain:example.com)"} {
			assert.Has(t, reply.permissions(), granted)
			assert.Equal(t, "the next run has "+granted, strings.Contains(next.permissions(), granted), always)
		}
	}
}

func TestBudgetOfARun(t *testing.T) {
	a := serve(t)
	a.script("dollars", "usage 0.75 10; "+more, task.Patch{"budget": "$2", "maxAttempts": 3})
	run := a.ends("dollars", "failed budget")
	assert.Equal(t, "cost", task.Value(run.CostUSD), 2.25)
	assert.Equal(t, "attempts", run.Attempts, 1)
	assert.Equal(t, "the CLI's cap in the third round", a.calls("dollars")[2].flag("--max-budget-usd"), "0.5")

	a.script("tokens", "usage 0 600; usage 0 600; hang", task.Patch{"budget": "1k tokens"})
	assert.Equal(t, "tokens when the round was ended", task.Value(a.ends("tokens", "failed budget").Tokens), 1200)

	a.script("finished", "usage 3 10; done", task.Patch{"budget": "$2"})
	a.ends("finished", "done")

	refused := a.CLI("add", "--agent", "codex", "--budget", "$2", "Work")
	assert.Equal(t, "exit code", refused.Code, 1)
	assert.Has(t, refused.Stderr, "500k tokens")
}

func TestDailyBudget(t *testing.T) {
	a := serve(t)
	a.Set("daily-budget", "1k tokens")
	a.script("big", "usage 0 1500; hang | done", nil)
	a.WaitFor("big", task.Pending, task.ReasonBudget)
	a.script("next", "done", nil)
	a.WaitFor("next", task.Pending, task.ReasonBudget)
	a.Add(task.Patch{"name": "command", "command": "true"})
	a.ends("command", "done")
	assert.Equal(t, "calls", len(a.calls("big"))+len(a.calls("next")), 1)
	a.Set("daily-budget", "5k tokens")
	a.ends("next", "done")
	a.ends("big", "done")
	assert.Equal(t, "resumed", a.calls("big")[1].Resumed, true)
}

func TestRunsAtOnceShareTheDailyBudget(t *testing.T) {
	a := serve(t)
	a.Set("daily-budget", "1k tokens")
	for _, name := range []string{"a", "b"} {
		a.script(name, "await ../go; "+strings.Repeat("usage 0 50; sleep 100ms; ", 20)+"hang", nil)
		rig.Until(t, "its start", func() bool { return len(a.calls(name)) == 1 })
	}
	a.Write("go", "")
	var today ops.Today
	rig.Until(t, "the budget to be spent", func() bool {
		today = rig.Do(a.App, ops.AppToday, ops.None{})
		return today.Tokens >= 1000 && len(today.Running) == 0
	})
	if today.Tokens > 1500 { // each could spend all of it, if it were not shared out
		t.Errorf("%d tokens were spent", today.Tokens)
	}
}

func TestWorkIsCommittedWhenAWaitForTheBudgetIsStopped(t *testing.T) {
	a := serve(t)
	a.Set("daily-budget", "1k tokens")
	a.Write("shop/README", "")
	git := func(args ...string) (string, error) {
		out, err := exec.Command("git", append([]string{"-C", a.path("shop"), "-c", "user.name=t", "-c", "user.email=t@localhost"}, args...)...).Output()
		return string(out), err
	}
	for _, args := range [][]string{{"init"}, {"commit", "--allow-empty", "-m", "Start"}} {
		if _, err := git(args...); err != nil {
			t.Fatal(err)
		}
	}
	a.script("big", "write door mended; usage 0 1500; hang", task.Patch{"workdir": a.path("shop"), "worktree": true})
	a.WaitFor("big", task.Pending, task.ReasonBudget)
	a.OK("stop", "big")
	branch := a.ends("big", "stopped user").Branch
	rig.Until(t, "the commit", func() bool {
		text, _ := git("show", branch+":door")
		return text == "mended"
	})
}

func TestFiveFailuresPauseARecurringTask(t *testing.T) {
	a := serve(t)
	a.script("job", blocked, task.Patch{"every": yearly, "maxUnblocks": 0})
	for n := 1; n <= 5; n++ {
		a.rerun("job", "failed blocked")
		assert.Equal(t, "paused", a.Task("job").Paused, n == 5)
	}
}

func TestQuotaIsKeptInReserve(t *testing.T) {
	a := serve(t)
	a.script("first", "quota 92; done", nil)
	a.ends("first", "done")
	a.script("queued", "done", nil)
	assert.Has(t, a.WaitFor("queued", task.Pending, task.ReasonHeld).Message, "quota")
	assert.Equal(t, "share shown", rig.Do(a.App, ops.AppToday, ops.None{}).Agents[0].Quotas[0].Used, 0.92)
	a.Set("quota-limit", "95")
	a.ends("queued", "done")
}

func TestFallback(t *testing.T) {
	a := serve(t)
	a.Set("agents.spare.command", rig.FakeAgent(t), "agents.spare.adapter", "claude")
	a.script("job", "say Mended the door.; limit 1h | done", task.Patch{"fallback": "spare", "access": "read-only", "model": "big"})
	run, calls := a.ends("job", "done"), a.calls("job")
	assert.Equal(t, "agent", run.Agent, "spare")
	assert.Equal(t, "attempts", run.Attempts, 1)
	assert.Equal(t, "mode", calls[1].flag("--permission-mode"), calls[0].flag("--permission-mode"))
	assert.Has(t, calls[1].Prompt, "Mend the shop", "taking over", "Mended the door.")
	assert.Lacks(t, strings.Join(calls[1].Args, " "), "--resume", "--model")
	a.script("without", "done", nil)
	a.WaitFor("without", task.Pending, task.ReasonLimit)
}

func TestAFallbackThatCannotRunLeavesTheRunWaiting(t *testing.T) {
	a := serve(t)
	a.Set("agents.codex.command", "/nowhere/codex")
	a.script("job", "tool make; limit 3s | done", task.Patch{"fallback": "codex"})
	run := a.ends("job", "done")
	assert.Equal(t, "agent", run.Agent, "claude")
	assert.Equal(t, "resumed", a.calls("job")[1].Resumed, true)
}

func TestOnlyIf(t *testing.T) {
	a := serve(t)
	a.script("open", "done", task.Patch{"onlyIf": "echo 3 new issues; echo noise >&2"})
	a.ends("open", "done")
	assert.Has(t, a.calls("open")[0].Prompt, "3 new issues")
	assert.Lacks(t, a.calls("open")[0].Prompt, "noise")
	for name, c := range map[string]struct{ line, want string }{
		"shut": {"exit 1", "skipped gate"}, "broken": {"no-such-program", "failed gate"}, "flood": {"yes | head -c 2000000", "failed gate"},
	} {
		a.script(name, "done", task.Patch{"onlyIf": c.line, "maxAttempts": 3})
		assert.Equal(t, name+" rounds", a.ends(name, c.want).Rounds+len(a.calls(name)), 0)
	}
	a.Add(task.Patch{"name": "command", "command": "tr a-z A-Z", "onlyIf": "echo handed on"})
	assert.Has(t, a.ends("command", "done").Output, "HANDED ON")
}

func TestMemory(t *testing.T) {
	a := serve(t)
	for name, memory := range map[string]bool{"remembers": true, "forgets": false} {
		a.script(name, `say Saw 3 issues.\nSTATUS: done`, task.Patch{"every": yearly, "memory": memory})
		a.rerun(name, "done")
		a.rerun(name, "done")
		second := a.calls(name)[1]
		assert.Equal(t, name, strings.Contains(second.Prompt, "<data name=\"previous report\">\nSaw 3 issues.\n</data>"), memory)
		assert.Equal(t, "resumed", second.Resumed, false)
	}
}

func TestSessionContinue(t *testing.T) {
	a := serve(t)
	a.script("job", "usage 2 10; done", task.Patch{"every": yearly, "session": "continue"})
	first, second := a.rerun("job", "done"), a.rerun("job", "done")
	assert.Equal(t, "session", second.SessionID, first.SessionID)
	assert.Equal(t, "cost", task.Value(second.CostUSD), 2)
	assert.Has(t, a.calls("job")[1].Prompt, "Mend the shop")
}

func TestTheEarlierReportIsPassedOn(t *testing.T) {
	a := serve(t)
	a.script("first", `say Found 2 leaks.\nSTATUS: done`, task.Patch{"every": yearly})
	a.script("second", "done", task.Patch{"after": []string{"first"}})
	a.rerun("first", "done")
	a.ends("second", "done")
	assert.Has(t, a.calls("second")[0].Prompt, "<data name=\"earlier report\">\nFound 2 leaks.")
}
