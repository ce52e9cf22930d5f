package round

import (
	"strings"
	"testing"
	"time"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/outcome"
	"errand/core/sandbox"
	"errand/core/settings"
	"errand/core/task"
)

// loop is a run whose rounds are built here, and judged by package outcome.
type loop struct {
	job Job
	run task.Run
	p   outcome.Progress
}

func newLoop(spec task.Spec, given outcome.Given) *loop {
	s := settings.Default()
	l := &loop{job: Job{Spec: s.Resolve(spec, "claude"), Settings: s, Zone: time.UTC, Given: given}}
	l.p = outcome.Start(l.job.Spec, given, &l.run)
	return l
}

func (l *loop) advance(r outcome.Result) outcome.Step {
	return outcome.Next(outcome.Terms{Spec: l.job.Spec, Given: l.job.Given, Settings: l.job.Settings, Zone: l.job.Zone}, &l.run, &l.p, r, 1)
}

func exited(code int, out agent.Outcome) outcome.Result {
	return outcome.Result{ExitCode: &code, Watch: encode(out)}
}

func TestEachCueHasAPrompt(t *testing.T) {
	for _, step := range []string{"continue", "ask", "steer", "nudge", "check", "resume"} {
		if render(step, "") == "" || render(step, "why") == "" {
			t.Errorf("no prompt for %s", step)
		}
	}
}

func TestTimeoutIsSummedOverAnAttempt(t *testing.T) {
	l := newLoop(task.Spec{Command: []string{"true"}, Check: "true", Timeout: new(task.Duration(time.Minute))}, outcome.Given{})
	l.job.Folder = t.TempDir()
	r := exited(0, agent.Outcome{})
	r.Elapsed = 45 * time.Second
	l.advance(r)
	if spec, _, err := Prepare(l.job, l.p, t.TempDir(), []string{"PATH=/usr/bin:/bin"}); err != nil || spec.Timeout != 15*time.Second {
		t.Errorf("the check gets %s, %v", spec.Timeout, err)
	}
}

func TestValidate(t *testing.T) {
	s := settings.Default()
	s.Agents = map[string]settings.Agent{"loose": {Command: "codex", Args: "-s danger-full-access"}, "aider": {Command: "aider"}}
	for _, c := range []struct {
		spec task.Spec
		want string
	}{
		{task.Spec{Agent: "codex", Budget: "$2"}, "use tokens"},
		{task.Spec{Agent: "aider", Budget: "5k tokens"}, "neither cost nor tokens"},
		{task.Spec{Agent: "claude", Budget: "$2", Fallback: "codex"}, "fallback: budget"},
		{task.Spec{Agent: "claude", Fallback: "aider"}, "cannot limit the access"},
		{task.Spec{Agent: "claude", Fallback: "loose"}, "cannot limit the access"},
		{task.Spec{Agent: "claude", Session: "--help"}, "session id"},
	} {
		if err := Validate(c.spec, s); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v, want %q", c.spec, err, c.want)
		}
	}
	if err := Validate(task.Spec{Agent: "claude", Budget: "5k tokens", Access: task.Full, Fallback: "loose"}, s); err != nil {
		t.Error(err)
	}
}

// claudeRound is the result of a round in which Claude Code printed these lines.
func claudeRound(lines ...string) outcome.Result {
	reader := agent.NewReader(builtin.Named("claude"), sandbox.Policy{})
	for _, line := range lines {
		reader.Line(false, []byte(line), time.Time{})
	}
	return exited(0, reader.End())
}

const toolCall = `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash"}]}}`

func TestAStatusLineBeforeMoreWorkIsNoVerdict(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work"}, outcome.Given{})
	early := `{"type":"assistant","message":{"content":[{"type":"text","text":"Mended.\nSTATUS: done"}]}}`
	if step := l.advance(claudeRound(early, toolCall, `{"type":"result"}`)); step.State != task.Running || l.p.Cue.Step != "ask" || l.p.Words != "Mended." {
		t.Errorf("%+v of %+v", step, l.p)
	}
}

func TestRoundsCutByMaxTurnsAreNotDone(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work"}, outcome.Given{})
	for range 3 {
		if step := l.advance(claudeRound(toolCall, `{"type":"result","is_error":true,"subtype":"error_max_turns"}`)); step.State != task.Running {
			t.Fatalf("%+v", step)
		}
	}
}
