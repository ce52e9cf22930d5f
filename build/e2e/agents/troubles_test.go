//go:build linux

package agents

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/task"
)

type trouble struct {
	name, script string
	fields       task.Patch
	want         string // state and reason
	counts       [3]int // attempts, rounds, unblocks
	told         string // is in the last prompt
	message      string // is in the run's message
	words        string // is the report
	fresh        bool   // the last round began a session, though it was not the first
}

const (
	blocked = `say No luck.\nSTATUS: blocked: the database is down`
	more    = `tool make; say Part done.\nSTATUS: continue`
)

var troubles = []trouble{
	{name: "done", script: "done", want: "done", counts: [3]int{1, 1, 0}, told: "Mend the shop", words: "All done."},
	{name: "nothing to do", script: `say Quiet.\n**STATUS: nothing**`, want: "done nothing", counts: [3]int{1, 1, 0}, words: "Quiet."},
	{name: "continues", script: more + " | " + more + " | done", want: "done", counts: [3]int{1, 3, 0}, told: "Go on"},
	{name: "never finishes", script: more, fields: task.Patch{"maxRounds": 4}, want: "failed rounds", counts: [3]int{1, 4, 0}, message: "max-rounds"},
	{name: "blocked once", script: blocked + " | done", want: "done", counts: [3]int{1, 2, 1}, told: "blocked: the database is down"},
	{
		name: "always blocked", script: "tool pg_isready; " + blocked, fields: task.Patch{"maxAttempts": 3},
		want: "failed blocked", counts: [3]int{1, 3, 2}, message: "the database is down", words: "No luck.", told: "Bash: pg_isready",
	},
	{
		name: "blocked over three attempts", script: blocked, fields: task.Patch{"maxAttempts": 5, "maxUnblocks": 0},
		want: "failed blocked", counts: [3]int{3, 3, 0}, message: "3 rounds running", fresh: true,
	},
	{name: "blocked, with only a log to show", script: "write same.txt x; sh date +%N >db.log; " + blocked, want: "failed blocked", counts: [3]int{1, 3, 2}},
	{name: "blocked, but getting on", script: strings.Repeat("sh date +%N >part; "+blocked+" | ", 3) + "done", want: "done", counts: [3]int{1, 4, 3}, told: "got further"},
	{name: "refused", script: "error 400 This breaks our usage policy", fields: task.Patch{"maxAttempts": 3}, want: "failed blocked", counts: [3]int{1, 2, 0}, message: "refused", fresh: true},
	{name: "one long answer", script: "tool make; error 0 It exceeded the output token maximum | done", want: "done", counts: [3]int{1, 2, 0}, told: "smaller pieces"},
	{name: "a history that is rejected", script: more + " | error 400 messages.3: no tool_result | done", want: "done", counts: [3]int{1, 3, 0}, told: "Part done.", fresh: true},
	{name: "a session that crashes the CLI", script: more + " | exit 1 | exit 1 | done", want: "done", counts: [3]int{1, 4, 0}, told: "Part done.", fresh: true},
	{
		name: "too long for any session", script: "error 400 prompt is too long", fields: task.Patch{"maxAttempts": 3},
		want: "failed unreachable", counts: [3]int{1, 2, 0}, message: "too long", fresh: true,
	},
	{
		name: "second attempt", script: blocked + " | done", fields: task.Patch{"maxUnblocks": 0, "maxAttempts": 3},
		want: "done", counts: [3]int{2, 2, 0}, told: "the database is down", fresh: true,
	},
	{name: "a question", script: "say Which branch? | tool make; done", want: "done", counts: [3]int{1, 2, 0}, told: "nobody will answer", words: "All done."},
	{name: "bare answer", script: `say The report. | say Yes.\nSTATUS: done`, want: "done", counts: [3]int{1, 2, 0}, words: "The report."},
	{name: "status on its own", script: "say The report.; say STATUS: done", want: "done", counts: [3]int{1, 1, 0}, words: "The report."},
	{name: "never says", script: "say Hm.", want: "done unconfirmed", counts: [3]int{1, 2, 0}},
	{name: "quoted status", script: `say It printed\nSTATUS: done\nand hung.`, want: "done unconfirmed", counts: [3]int{1, 2, 0}},
	{name: "denied tool", script: "deny Bash git push; say Hm.", want: "failed blocked", counts: [3]int{1, 2, 0}, message: "allow command:git push"},
	{name: "no network", script: "say STATUS: blocked: I have no network", want: "failed blocked", counts: [3]int{1, 3, 2}, message: "allow network"},
	{name: "silence", script: "say Hm.; hang | done", fields: task.Patch{"stallAfter": "4s"}, want: "done", counts: [3]int{1, 2, 1}, told: "no output for 4s"},
	{name: "stays silent", script: "hang", fields: task.Patch{"stallAfter": "1s", "maxUnblocks": 1}, want: "failed stalled", counts: [3]int{1, 2, 1}, message: "stall-after"},
	{name: "a quiet command at work", script: "say Hm.; sh for i in $(seq 25)\\ndo sleep 0.2\\ndone; done", fields: task.Patch{"stallAfter": "3s"}, want: "done", counts: [3]int{1, 1, 0}},
	{name: "a command that only waits", script: "say Hm.; sh sleep 600 | done", fields: task.Patch{"stallAfter": "3s"}, want: "done", counts: [3]int{1, 2, 1}},
	{name: "looping", script: strings.Repeat("tool ls; ", 10) + "hang | done", want: "done", counts: [3]int{1, 2, 1}, told: "same tool call"},
	{name: "all talk", script: "say STATUS: continue", fields: task.Patch{"stallThreshold": 2, "maxUnblocks": 1}, want: "failed stalled", counts: [3]int{1, 4, 1}},
	{
		name: "slow but steady", script: strings.Repeat("tool make; sleep 200ms; tool test; ", 25) + "done", fields: task.Patch{"stallAfter": "4s"},
		want: "done", counts: [3]int{1, 1, 0},
	},
	{name: "crash", script: "tool make; exit 139 | done", want: "done", counts: [3]int{1, 2, 0}, told: "cut off"},
	{name: "always crashes", script: "stderr out of memory; exit 1", want: "failed unreachable", counts: [3]int{1, 3, 0}, message: "3 dead rounds"},
	{name: "exit 0 and nothing readable", script: "print {broken; exit 0", want: "failed unreachable", counts: [3]int{1, 3, 0}},
	{name: "broken lines", script: `print {"type":"assi; print {"type":"new"}; done`, want: "done", counts: [3]int{1, 1, 0}},
	{name: "a huge line", script: `say ` + strings.Repeat("x", 6<<20) + `\nSTATUS: done`, want: "done", counts: [3]int{1, 1, 0}},
	{name: "lost session", script: more + " | lost | done", want: "done", counts: [3]int{1, 3, 0}, told: "Part done.", fresh: true},
	{name: "a session lost to each wait", script: strings.Repeat("limit | lost | ", 5) + "done", want: "done", counts: [3]int{1, 11, 0}, fresh: true},
	{name: "limit with a reset", script: "tool make; limit 2s | done", want: "done", counts: [3]int{1, 2, 0}, told: "cut off"},
	{name: "limit without a reset", script: "limit | limit | done", fields: task.Patch{"maxRounds": 1}, want: "done", counts: [3]int{1, 3, 0}, told: "Mend the shop"},
	{name: "quoted limit", script: `say The log has: You've hit your limit · resets 3pm\nSTATUS: done`, want: "done", counts: [3]int{1, 1, 0}},
	{name: "bad key", script: "error 403 Forbidden", fields: task.Patch{"maxAttempts": 3}, want: "failed auth", counts: [3]int{1, 1, 0}, message: "claude auth login"},
	{name: "no credit", script: "error 400 Credit balance is too low", want: "failed auth", counts: [3]int{1, 1, 0}, message: "add credit"},
	{name: "unknown model", script: "error 404 No such model", fields: task.Patch{"maxAttempts": 3}, want: "failed spawn", counts: [3]int{1, 1, 0}, message: "model"},
	{name: "outage", script: "error 0 Connection refused | error 529 Overloaded | done", want: "done", counts: [3]int{1, 3, 0}},
	{
		name: "false done", script: `done | write fixed yes; say Now.\nSTATUS: done`, fields: task.Patch{"check": "cat fixed"},
		want: "done verified", counts: [3]int{1, 2, 1}, told: "fixed: No such file", words: "Now.",
	},
	{name: "check never passes", script: "done", fields: task.Patch{"check": "echo 2 tests fail; false"}, want: "failed check", counts: [3]int{1, 4, 3}, message: "2 tests fail"},
	{name: "false nothing", script: "say STATUS: nothing", fields: task.Patch{"check": "false", "maxUnblocks": 0}, want: "failed check", counts: [3]int{1, 1, 0}},
	{name: "check confirms", script: "say Hm.", fields: task.Patch{"check": "true"}, want: "done verified", counts: [3]int{1, 2, 0}},
	{name: "check hangs", script: "done", fields: task.Patch{"check": "sleep 600", "timeout": "3s"}, want: "failed timeout", counts: [3]int{1, 1, 0}},
	{name: "never exits", script: "done; result; hang", want: "done", counts: [3]int{1, 1, 0}},
	{name: "leaves a child", script: "sh setsid sleep 600 &; done", want: "done", counts: [3]int{1, 1, 0}},
	{name: "out of time", script: "say Working.; hang", fields: task.Patch{"timeout": "3s"}, want: "failed timeout", counts: [3]int{1, 1, 0}, words: "Working."},
	{name: "not installed", fields: task.Patch{"cli": task.CLI{Command: "/nowhere/claude"}, "maxAttempts": 3}, want: "failed spawn", counts: [3]int{1, 1, 0}, message: "/nowhere/claude"},
}

var plainTroubles = []trouble{
	{name: "exit 0", script: "say Hello.", want: "done", counts: [3]int{1, 1, 0}, words: "Hello."},
	{name: "exit 3", script: "done; exit 3", fields: task.Patch{"maxAttempts": 2}, want: "failed exit", counts: [3]int{2, 2, 0}, message: "code 3"},
	{name: "blocked", script: blocked + " | done", want: "done", counts: [3]int{1, 2, 1}, told: "Mend the shop"},
	{name: "false done", script: "done | write fixed yes", fields: task.Patch{"check": "cat fixed"}, want: "done verified", counts: [3]int{1, 2, 1}, told: "No such file"},
}

func TestTroubles(t *testing.T) {
	t.Parallel()
	for _, c := range troubles {
		t.Run(c.name, func(t *testing.T) {
			calls := c.play(serve(t), nil)
			if last := len(calls) - 1; last > 0 && c.want != "failed stalled" { // a stall of 1 s may come before the session's id
				assert.Equal(t, "resumed", calls[last].Resumed && calls[last].Session == calls[0].Session, !c.fresh)
			}
		})
	}
	for _, c := range plainTroubles {
		t.Run("plain "+c.name, func(t *testing.T) {
			calls := c.play(serve(t), task.Patch{"cli": task.CLI{Command: rig.FakeAgent(t)}})
			assert.Equal(t, "the first prompt", calls[0].Prompt, "Mend the shop")
		})
	}
}

func (c trouble) play(a app, extra task.Patch) []call {
	fields := task.Patch{}
	maps.Copy(fields, c.fields)
	maps.Copy(fields, extra)
	a.script("job", c.script, fields)
	run, calls := a.ends("job", c.want), a.calls("job")
	assert.Equal(a.T, "attempts, rounds and unblocks", [3]int{run.Attempts, run.Rounds, run.Unblocks}, c.counts)
	assert.Equal(a.T, "the agent's words", run.Words, cmp.Or(c.words, run.Words))
	assert.Has(a.T, run.Message, c.message)
	if c.told != "" {
		assert.Has(a.T, calls[len(calls)-1].Prompt, c.told)
	}
	return calls
}

func TestAnOutageThatLasts(t *testing.T) {
	a := serve(t)
	a.Set("offline-limit", "300ms")
	a.script("job", "error 0 Connection refused", task.Patch{"maxAttempts": 3})
	assert.Equal(t, "attempts", a.ends("job", "failed offline").Attempts, 1)
}

func TestALimitHoldsOnlyItsAgentAndSurvivesARestart(t *testing.T) {
	a := serve(t)
	a.Set("agents.other.command", rig.FakeAgent(t))
	a.script("first", "limit 1h", nil)
	until := a.WaitFor("first", task.Pending, task.ReasonLimit).WaitUntil
	if wait := time.Until(until.Std()); wait < 55*time.Minute || wait > time.Hour {
		t.Errorf("it waits for %s", wait)
	}
	a.Kill()
	a.Start()
	a.script("second", "done", nil)
	a.script("other", "done", task.Patch{"agent": "other"})
	a.Add(task.Patch{"name": "command", "command": "true"})
	a.Wait("command")
	a.ends("other", "done")
	a.ends("command", "done")
	for _, name := range []string{"first", "second"} {
		assert.Equal(t, name+" waits until", a.WaitFor(name, task.Pending, task.ReasonLimit).WaitUntil, until)
	}
	assert.Equal(t, "calls", len(a.calls("first"))+len(a.calls("second")), 1)
	a.OK("stop", "first")
	a.ends("first", "stopped user")
}

func TestTheWatcherActsWhileTheAppIsDown(t *testing.T) {
	a := serve(t)
	a.script("job", "await go; "+strings.Repeat("tool ls; ", 10)+"hang | done", nil)
	rig.Until(t, "the first round", func() bool { return len(a.calls("job")) == 1 })
	a.Kill()
	a.Write("job/go", "")
	a.quiet() // the loop was ended, and the next round has nobody to start it
	a.Start()
	assert.Equal(t, "unblocks", a.ends("job", "done").Unblocks, 1)
	assert.Equal(t, "calls", len(a.calls("job")), 2)
}

func TestAfterARebootTheSessionIsResumed(t *testing.T) {
	a := serve(t)
	a.script("job", "tool make; hang | done", nil)
	rig.Until(t, "the session", func() bool {
		noted, _ := os.ReadFile(a.Home.Path("runs", "1", "session"))
		return len(noted) > 0
	})
	first := a.calls("job")[0]
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", first.PID))
	if err != nil {
		t.Fatal(err)
	}
	supervisor, _ := strconv.Atoi(strings.Fields(string(stat))[3])
	if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", supervisor)); !strings.Contains(string(line), string(a.Home)) {
		t.Fatalf("the agent's parent is %q", line)
	}
	a.Kill()
	for _, pid := range []int{supervisor, first.PID} {
		_ = syscall.Kill(pid, syscall.SIGKILL) // the agent may die with its supervisor
	}
	a.Start()
	run, second := a.ends("job", "done"), a.calls("job")[1]
	assert.Equal(t, "resumed", second.Resumed && second.Session == first.Session && run.Attempts == 1, true)
	assert.Has(t, second.Prompt, "cut off")
}

func TestTheCheckIsConfined(t *testing.T) {
	a := serve(t)
	a.Write("notes/keep", "")
	check := `touch made "$TMPDIR/t" && ! touch ../notes/escaped && ! grep -q . "$ERRAND_HOME/token" && ! touch "$ERRAND_HOME/inbox/x.md"`
	a.script("job", "done", task.Patch{"check": check})
	a.ends("job", "done verified")
	a.script("reader", "done", task.Patch{"check": "! touch made && touch ../notes/allowed", "access": "read-only", "allow": []string{"path:~/notes"}})
	a.ends("reader", "done verified")
	assert.Equal(t, "written", [3]bool{exists(a.path("job", "made")), exists(a.path("notes", "escaped")), exists(a.path("reader", "made"))}, [3]bool{true, false, false})
}

func TestAMissingSandboxIsNamed(t *testing.T) {
	a := serve(t)
	env := map[string]string{"PATH": t.TempDir(), "FAKE_AGENT_SCRIPT": a.path("job.script")}
	a.script("job", "deny Bash make; "+blocked+" | done", task.Patch{"env": env, "maxUnblocks": 0, "check": ":"})
	assert.Has(t, a.ends("job", "failed blocked").Message, "install the packages bubblewrap and socat")
	assert.Lacks(t, a.rerun("job", "done verified").Report, "unconfined") // Landlock serves for the check
}

func TestWhereNothingConfinesACheckNeedsAGrant(t *testing.T) {
	a := serve(t)
	a.Quit()
	rig.WithoutLandlock(t, a.Start)
	env := map[string]string{"PATH": t.TempDir(), "FAKE_AGENT_SCRIPT": a.path("job.script")}
	a.script("job", "done", task.Patch{"env": env, "check": ": > checked"})
	assert.Equal(t, "offers", offers(a.ends("job", "failed check")), task.AllowUnconfined)
	assert.Has(t, a.CLI("edit", "job", "--priority", "2").String(), task.AllowUnconfined)
	assert.Equal(t, "the check ran", exists(a.path("job", "checked")), false)
	a.OK("edit", "job", "--allow", task.AllowUnconfined)
	assert.Has(t, a.rerun("job", "done verified").Report, "The check ran unconfined")
}

func TestAFailedCheckOffersWhatItLacked(t *testing.T) {
	a := serve(t)
	a.login("SHOP_TOKEN=s3cret")
	a.script("job", "done", task.Patch{"check": `test -n "$SHOP_TOKEN"`, "maxUnblocks": 0})
	assert.Equal(t, "offers", offers(a.ends("job", "failed check")), "env:SHOP_TOKEN")
	a.OK("reply", "job", "--allow", "env:SHOP_TOKEN")
	a.ends("job", "done verified")
}
