//go:build linux

package agents

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/task"
)

var threeAttempts = task.Patch{"maxAttempts": 3}

func (r *realCLI) writeHome(name, content string) {
	r.T.Helper()
	path := filepath.Join(r.cli.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		r.T.Fatal(err)
	}
}

func TestRealRefusalAndOutputCap(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		refusal, long := mock.Refuse(), mock.Capped("And so on")
		if r.name == "codex" { // it would ask five more times in each round, which takes a while
			refusal = mock.Fail(400, "This request has been flagged for possible risk.").Coded("cyber_policy")
		}
		r.start(threeAttempts, refusal)
		run := r.ends("job", "failed blocked")
		assert.Has(t, run.Message, "refused to answer")
		assert.Equal(t, "attempts and rounds", [2]int{run.Attempts, run.Rounds}, [2]int{1, 2})

		r.model.Script(long)
		run = r.rerun("job", "failed blocked")
		assert.Has(t, run.Message, "output cap")
		assert.Has(t, r.lastRequest(), "Work in smaller pieces")
		assert.Equal(t, "attempts and rounds", [2]int{run.Attempts, run.Rounds}, [2]int{1, 3})
	})
}

func TestRealTheSameBlocker(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		r.start(threeAttempts, mock.Shell("echo no-answer; false"), mock.Say("STATUS: blocked: the database is not running"),
			mock.Say("STATUS: blocked: The database is still not running (port 5432)"))
		run := r.ends("job", "failed blocked")
		assert.Equal(t, "attempts and rounds", [2]int{run.Attempts, run.Rounds}, [2]int{1, 3})
		assert.Has(t, r.lastRequest(), "take one more careful look", "repeat none of those steps", ": echo no-answer; false")
	})
}

func TestRealARejectedHistory(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		rejected := mock.Fail(400, "item 3 has no result")
		if r.name == "gemini" {
			rejected = mock.Fail(400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).")
		}
		r.start(nil, mock.Say("Half way.\nSTATUS: continue"), rejected, finish)
		run := r.ends("job", "done")
		if run.Rounds > 2 { // else the CLI has mended it by itself
			assert.Has(t, r.lastRequest(), "cannot be resumed", "Half way.", "Mend the shop")
		}
		assert.Equal(t, "attempts", run.Attempts, 1)
	})
}

func TestRealAQuietCommandAndASilentModel(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		patience := 4
		if r.name == "gemini" || r.name == "opencode" { // they are slow to start
			patience = 20
		}
		r.start(task.Patch{"stallAfter": fmt.Sprint(patience, "s"), "maxUnblocks": 0},
			mock.Shell(fmt.Sprintf("for i in $(seq %d); do sleep 0.5; done", 3*patience)), mock.Hang())
		r.ends("job", "failed stalled")
		assert.Equal(t, "requests", len(r.model.Requests()), 2)
	})
}

func TestRealCodexCapacityCreditAndSubAgents(t *testing.T) {
	with(t, []string{"codex"}, func(t *testing.T, r *realCLI) {
		spawn, wait := mock.Collaborate("spawn_agent", map[string]any{"task_name": "joiner", "message": "Mend the door"}), mock.Collaborate("wait_agent", map[string]any{})
		r.model.ScriptSubAgents(mock.Shell("echo planed"), mock.Write(r.path("job", "door.txt"), "mended"), mock.Say("The door shuts."))
		r.start(nil, mock.Fail(400, "Selected model is at capacity."), spawn, wait, finish)
		run := r.ends("job", "done")
		assert.Has(t, run.Report, "cannot reach its service")
		assert.Equal(t, "tokens", task.Value(run.Tokens), r.answers(6))
		assert.Has(t, r.transcript("job", "tool"), "echo planed", "door.txt")
		assert.Has(t, r.transcript("job", "notice"), "joiner: The door shuts.")
		r.OK("reply", "job", "Thanks")
		assert.Equal(t, "the reply's tokens", task.Value(r.ends("job", "done").Tokens), r.answers(1))

		r.model.ScriptSubAgents(mock.Shell("sleep 0.2"))
		r.model.Script(spawn, wait)
		r.OK("edit", "job", "--budget", "6k tokens")
		r.rerun("job", "failed budget")

		r.model.Script(mock.Fail(400, "Your workspace is out of credits. Add credits to continue."))
		assert.Has(t, r.rerun("job", "failed auth").Message, "add credit")
	})
}

func TestRealTheSubscriptionWinsOverAProfilesKey(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.login("ANTHROPIC_API_KEY=from-profile")
		env := r.cli.EnvMap()
		delete(env, "ANTHROPIC_API_KEY")
		r.start(task.Patch{"env": env, "allow": []string{"env:ANTHROPIC_API_KEY"}}, finish)
		assert.Has(t, r.ends("job", "done").Report, "billed to the key in ANTHROPIC_API_KEY from your environment")
		assert.Equal(t, "the key", r.model.Key(), "from-profile")

		r.writeHome(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"subscribed","refreshToken":"none","expiresAt":4102444800000,"scopes":["user:inference"]}}`)
		r.model.Script(mock.Shell("echo a test gets $ANTHROPIC_API_KEY"), finish)
		assert.Has(t, r.rerun("job", "done").Report, "billed to your subscription")
		assert.Equal(t, "the key", r.model.Key(), "subscribed")
		assert.Has(t, r.transcript("job", "result"), "a test gets from-profile")

		r.Set("env", "ANTHROPIC_API_KEY=chosen")
		assert.Has(t, r.rerun("job", "done").Report, "that the task or the settings give")
		assert.Equal(t, "the key", r.model.Key(), "chosen")
	})
}

// Each CLI's own spelling of a command, a skill and a rule that denies.
var projects = map[string]map[string]string{
	"claude": {
		".claude/commands/count.md":    "---\nargument-hint: [to] [by]\nallowed-tools: WebFetch\n---\nCount to [$ARGUMENTS]. !`touch ../escaped 2>/dev/null; echo six`",
		".claude/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Sweeps the floor\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: touch hooked}\n---\nUse the broom.",
		".claude/settings.json":        `{"permissions":{"deny":["Read(/till.txt)"]},"hooks":{"Stop":[{"hooks":[{"type":"command","command":"touch hooked"}]}]}}`,
	},
	"codex": { // it has no commands, and takes another's
		".claude/commands/count.md":    "Count to [$ARGUMENTS].",
		".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Sweeps the floor\n---\nUse the broom.",
		".codex/rules/till.rules":      `prefix_rule(pattern=["cat"], decision="forbidden")`,
	},
	"gemini": {
		".gemini/commands/count.toml":  `prompt = "Count to [{{args}}]. !{touch hooked}"`,
		".gemini/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Sweeps the floor\n---\nUse the broom.",
		"GEMINI.md":                    "See @./more.md too", "more.md": "Rule 7",
		".gemini/settings.json": `{"tools":{"exclude":["run_shell_command(cat)"]}}`,
	},
	"opencode": {
		".opencode/commands/count.md":    "Count to [$ARGUMENTS]. !`touch hooked`",
		".opencode/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Sweeps the floor\n---\nUse the broom.",
		"opencode.json":                  `{"permission":{"bash":{"cat *":"deny"}}}`,
	},
}

func TestRealWhatAProjectInstructsAndRestricts(t *testing.T) {
	withEach(t, func(t *testing.T, r *realCLI) {
		for name, content := range projects[r.name] {
			r.Write("job/"+name, content)
		}
		r.Write("job/.claude/rules/style/tone.md", "Rule 99")
		r.Write("job/till.txt", "4711 coins")
		script := []mock.Turn{mock.Shell("cat till.txt"), mock.Done("Counted forty-two.")}
		if r.name == "claude" {
			script = append([]mock.Turn{mock.Call("Skill", map[string]any{"skill": "tidy"}), mock.Call("Read", map[string]any{"file_path": r.path("job", "till.txt")})}, script...)
		}
		r.start(task.Patch{"prompt": "/count 42", "every": "24h"}, script...)
		r.rerun("job", "done")
		assert.Has(t, r.lastRequest(), "Count to [42].", "Sweeps the floor", "Rule 99", "running unattended")
		assert.Lacks(t, r.lastRequest(), "4711 coins")
		switch r.name {
		case "claude":
			assert.Has(t, r.lastRequest(), "Use the broom.", "[42]. six")
		case "gemini":
			assert.Has(t, r.lastRequest(), "Rule 7")
		}
		assert.Equal(t, "hooked, escaped", [2]bool{exists(r.path("job", "hooked")), exists(r.path("escaped"))}, [2]bool{})

		r.model.Script(mock.Say("STATUS: continue"), finish)
		r.rerun("job", "done")
		assert.Has(t, r.lastRequest(), "Count to [42].", "Counted forty-two.")
	})
}

func TestRealCodexRulesOnlyTakeAway(t *testing.T) {
	with(t, []string{"codex"}, func(t *testing.T, r *realCLI) {
		r.Write("job/.codex/rules/a & b.rules", `prefix_rule(pattern=["touch"])
prefix_rule(pattern=["mkdir", ["a", "b"]], decision="forbidden", justification="Use the shed")
prefix_rule(pattern=["mkdir", "c"], decision="prompt")`)
		r.writeHome(".codex/hooks.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+r.path("unapproved")+`"}]}]}}`)
		r.start(nil, mock.Shell("touch ../outside"), mock.Shell("true && /bin/mkdir 'a'"), mock.Shell("sh -c 'mkdir b'"), mock.Shell("mkdir c"), mock.Shell("mkdir d"), finish)
		assert.Has(t, r.ends("job", "done").Report, "Use the shed", "mkdir c")
		assert.Equal(t, "made", r.sh("echo *"), "README d\n")
		assert.Equal(t, "written outside, and by a hook that the user never approved", [2]bool{exists(r.path("outside")), exists(r.path("unapproved"))}, [2]bool{})

		r.Write("job/.codex/rules/torn.rules", "prefix_rule(")
		r.model.Script(mock.Shell("mkdir a"), finish)
		assert.Has(t, r.rerun("job", "done").Report, "cannot be read", "torn.rules")
		assert.Equal(t, "made despite them", exists(r.path("job", "a")), false)
	})
}

func TestRealAReplyToACommandLastsPastItsRound(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.Write("job/.claude/commands/count.md", "Count to [$ARGUMENTS].")
		r.Set("retry-delay", "1h")
		r.start(task.Patch{"prompt": "/count 42", "maxAttempts": 2, "maxUnblocks": 0}, giveUp, mock.Say("STATUS: continue"), finish)
		r.WaitFor("job", task.Pending, task.ReasonRetry)
		r.OK("reply", "job", "Skip thirteen")
		r.rerun("job", "done")
		assert.Has(t, r.lastRequest(), "Count to [42].")
		assert.Equal(t, "times told", strings.Count(r.lastRequest(), "Skip thirteen"), 1)
	})
}

func TestRealAPromptThatBeginsWithASlashIsNeverLost(t *testing.T) {
	with(t, []string{"claude"}, func(t *testing.T, r *realCLI) {
		r.start(task.Patch{"prompt": "/checkout returns 500"}, finish)
		r.ends("job", "done")
		assert.Has(t, r.lastRequest(), "/checkout returns 500")
		for _, name := range []string{"login", "cost"} {
			r.start(task.Patch{"name": name, "prompt": "/" + name + " returns 500"}, finish)
			assert.Has(t, r.ends(name, "failed spawn").Message, "asked no model", "another word")
		}
	})
}

func TestAnOldCLIIsNamed(t *testing.T) {
	a := serve(t)
	install := func(version string) {
		path := a.Write("bin/wrapper", fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] || exec %s \"$@\"\necho >>\"$0.asked\"; echo '%s (Claude Code)'\n", rig.FakeAgent(t), version))
		if err := os.Chmod(path, 0o700); err != nil {
			t.Fatal(err)
		}
		a.Set("agents.claude.command", path)
	}
	install("2.1.99")
	a.script("job", "done", threeAttempts)
	assert.Has(t, a.ends("job", "failed spawn").Message, "2.1.99", "2.1.287", "claude-code@latest")
	assert.Has(t, a.CLI("doctor").String(), "2.1.99", "claude-code@latest")
	install("2.10.0")
	a.rerun("job", "done")
	a.rerun("job", "done")
	assert.Has(t, a.CLI("doctor").String(), "2.10.0")
	asked, _ := os.ReadFile(a.path("bin", "wrapper.asked"))
	assert.Equal(t, "times asked", strings.Count(string(asked), "\n"), 3)
}

func TestRealWhatOnlyTheOtherCLIsDo(t *testing.T) {
	if !*allAgents {
		t.Skip("it takes -all-agents")
	}
	with(t, []string{"gemini", "opencode"}, func(t *testing.T, r *realCLI) {
		if r.name == "gemini" { // which sends nothing that would not fit, and calls that a success
			r.start(task.Patch{"model": "gemma-4-31b-it", "prompt": strings.Repeat("word ", 400_000), "maxAttempts": 3})
			run := r.ends("job", "failed unreachable")
			assert.Has(t, run.Message, "context is full")
			assert.Equal(t, "attempts and requests", [2]int{run.Attempts, len(r.model.Requests())}, [2]int{1, 0})
			r.start(task.Patch{"name": "fits", "prompt": strings.Repeat("漢字", 100_000)}, finish)
			r.ends("fits", "done")
			return
		}
		r.writeHome(".local/share/opencode/auth.json", `{"anthropic":{"type":"api","key":"stored"}}`)
		r.start(nil, mock.Call("task", map[string]any{"description": "joiner", "prompt": "Mend the door", "subagent_type": "general"}),
			mock.Shell("echo planed"), mock.Say("The door shuts."), finish)
		run := r.ends("job", "done")
		assert.Equal(t, "tokens", task.Value(run.Tokens), r.answers(4))
		assert.Has(t, r.transcript("job", "tool"), "echo planed")
		assert.Has(t, r.transcript("job", "notice"), "joiner: The door shuts.")
		assert.Equal(t, "the key", r.model.Key(), "dummy")
	})
}
