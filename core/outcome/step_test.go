package outcome

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

func says(text string) Result { return said(text, agent.Usage{}, agent.Usage{}) }

func printed(code int, tail string) Result { return Result{ExitCode: &code, Tail: tail} }

// words finds English in a Chinese sentence, once the names of agents and fields are out of it.
var (
	names = strings.NewReplacer("Claude Code", "", "codex", "", "only-if", "", "timeout", "", "setup", "", "check", "", "stall-after", "", "max-rounds", "",
		"budget", "", "tokens", "", "token", "", "deadline", "", "network", "", "MiB", "", "SIGKILL", "", "no", "")
	words = regexp.MustCompile(`[A-Za-z]{2}`)
)

func TestWhatFollowsEachRound(t *testing.T) {
	command, work := []string{"x"}, "Work"
	ok, killed := printed(0, ""), Result{Signal: "SIGKILL"}
	monday := task.At(time.Date(2027, 3, 1, 23, 30, 0, 0, time.UTC))
	for _, c := range []struct {
		spec   task.Spec
		rounds []Result
		// want is the last step: its state and reason or, if it goes on, the next round's kind and cue.
		want, message string
	}{
		{task.Spec{Command: command}, []Result{ok}, "done", ""},
		{task.Spec{Command: command}, []Result{printed(2, "")}, "failed exit", "The command exited with code 2; see its output."},
		{task.Spec{Command: command}, []Result{killed}, "failed exit", "The command was ended by signal SIGKILL; see its output."},
		{task.Spec{Command: command, MaxAttempts: 2}, []Result{{}}, "pending retry", "Waiting for attempt 2 of 2. The command ended without an exit code; see its output."},
		{task.Spec{Command: command}, []Result{{Cause: CauseSpawn, Error: message.Plain("x.")}}, "failed spawn", "x."},
		{task.Spec{Command: command, Timeout: new(task.Duration(time.Minute))}, []Result{{Cause: CauseTimeout}}, "failed timeout", "It was still running after 1m;"},
		{task.Spec{Command: command}, []Result{{Cause: CauseInterrupted}}, "failed interrupted", "The run was cut off"},
		{task.Spec{Command: command}, []Result{{Cause: "user"}}, "stopped user", "You stopped it."},
		{task.Spec{Command: command}, []Result{{Cause: "deadline"}}, "stopped deadline", "Its deadline passed"},

		{task.Spec{Command: command, OnlyIf: "g"}, []Result{ok}, "command", ""},
		{task.Spec{Command: command, OnlyIf: "g"}, []Result{printed(1, "")}, "skipped gate", "The only-if line exited with code 1, so there was nothing to do."},
		{task.Spec{Command: command, OnlyIf: "g"}, []Result{printed(2, "a\nb.\n")}, "failed gate", "The only-if line exited with code 2 (b); fix it"},
		{task.Spec{Command: command, OnlyIf: "g"}, []Result{{Cause: CauseSpawn, Error: message.Plain("x.")}}, "failed gate", "The only-if line could not start (x); fix it"},
		{task.Spec{Command: command, OnlyIf: "g"}, []Result{{ExitCode: new(0), Watch: []byte(`{"tooLong":true}`)}}, "failed gate", "The only-if line printed more"},
		{task.Spec{Prompt: work, OnlyIf: "g"}, []Result{{ExitCode: new(1), Watch: []byte(`{"denials":[{"allow":"network"}]}`)}}, "failed gate", "refused something; allow network, or move"},

		{task.Spec{Command: command, Setup: "s", Worktree: new(true)}, []Result{ok}, "command", ""},
		{task.Spec{Prompt: work, Setup: "s", Worktree: new(true)}, []Result{printed(1, "")}, "failed setup", "The setup line exited with code 1; see its output. It had no network,"},

		{task.Spec{Command: command, Check: "c"}, []Result{ok, ok}, "done verified", "The check passed."},
		{task.Spec{Command: command, Check: "c"}, []Result{ok, printed(1, "x")}, "failed check", "The check exited with code 1 (x); see its output."},
		{task.Spec{Prompt: work, Check: "c"}, []Result{says("STATUS: done"), printed(1, "x")}, "agent check", ""},
		{task.Spec{Prompt: work, Check: "c"}, []Result{says("STATUS: nothing"), ok}, "done nothing", "The agent found nothing to do."},

		{task.Spec{Prompt: work}, []Result{says("STATUS: done")}, "done", ""},
		{task.Spec{Prompt: work}, []Result{says("STATUS: continue")}, "agent continue", ""},
		{task.Spec{Prompt: work}, []Result{says("Hm")}, "agent ask", ""},
		{task.Spec{Prompt: work}, []Result{says("Hm"), says("Hm")}, "done unconfirmed", "The agent never said"},
		{task.Spec{Prompt: work}, []Result{says("STATUS: blocked: x")}, "agent steer", ""},
		{task.Spec{Prompt: work}, []Result{{Cause: CauseSilence}}, "agent nudge", ""},
		{task.Spec{Prompt: work}, []Result{{Cause: CauseInterrupted}}, "agent resume", ""},
		{task.Spec{Prompt: work, MaxAttempts: 1, MaxUnblocks: new(0)}, []Result{says("STATUS: blocked")}, "failed blocked", "The agent is blocked (it gave no cause); clear that up,"},
		{task.Spec{Prompt: work, MaxAttempts: 1, MaxUnblocks: new(0)}, []Result{{Cause: CauseLoop}}, "failed stalled", "The agent stalled, as the same tool call"},
		{task.Spec{Prompt: work, MaxAttempts: 1, MaxRounds: 1}, []Result{says("STATUS: continue")}, "failed rounds", "raise max-rounds"},
		{task.Spec{Prompt: work, MaxAttempts: 1, MaxUnreachable: 2}, []Result{killed, printed(1, "\x1b[31mx\x1b[m")}, "failed unreachable",
			"Claude Code exited with code 1 without a result (x), which makes 2 dead rounds in a row;"},
		{task.Spec{Prompt: work, Budget: "$1"}, []Result{said("STATUS: continue", agent.Usage{USD: 2}, agent.Usage{})}, "failed budget", "($2.00 spent)"},

		{task.Spec{Prompt: work}, []Result{faulted(agent.Credit, 0)}, "failed auth", "Claude Code has no credit left (no);"},
		{task.Spec{Prompt: work}, []Result{faulted(agent.Limit, monday)}, "pending limit", "the run goes on by itself at Mon 1 Mar 23:30."},
		{task.Spec{Prompt: work, Fallback: "codex"}, []Result{faulted(agent.Limit, monday)}, "agent", ""},
		{task.Spec{Prompt: work}, []Result{faulted(agent.Offline, 0)}, "pending offline", "Claude Code cannot reach its service (no);"},
	} {
		l := newLoop(c.spec, Given{})
		var step Step
		for _, r := range c.rounds {
			step = l.advance(r)
		}
		got := string(step.State) + " " + string(step.Reason)
		if step.State == task.Running {
			got = l.p.Kind + " " + l.p.Cue.Step
		}
		if english := step.Phrase.String(); strings.TrimSpace(got) != c.want || !strings.Contains(english, c.message) || c.message == "" && english != "" {
			t.Errorf("got %s: %q, want %s: %q", got, english, c.want, c.message)
		}
		all := step.Phrase
		for _, event := range step.Events {
			all = message.Lines(all, event.Phrase.Or(event.Text))
		}
		if chinese := all.In(message.Chinese); words.MatchString(names.Replace(chinese)) {
			t.Errorf("%s has English in it: %s", c.want, chinese)
		}
	}
}

func TestProgressFromBeforePhrasesGoesOn(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work", MaxAttempts: 1, MaxUnblocks: new(0)}, Given{})
	stored := `{"kind":"agent","attempt":1,"rounds":2,"try":{"rounds":2},"agent":"claude","session":"s","briefed":true,"notes":["Old."],"lack":"install it"}`
	if err := json.Unmarshal([]byte(stored), &l.p); err != nil {
		t.Fatal(err)
	}
	r := says("STATUS: blocked: x")
	r.Watch = append([]byte(`{"notes":["Old.","New."],"lack":"install it",`), r.Watch[1:]...)
	step := l.advance(r)
	if len(step.Events) != 1 || step.Events[0].Text != "New." || l.run.Rounds != 3 || !strings.Contains(step.Phrase.String(), "(to let it run any command, install it)") {
		t.Errorf("%+v of %+v", step, l.run)
	}
}

func TestWorkThatTheBranchLacksFailsAnEndedRun(t *testing.T) {
	for state, want := range map[task.State]string{task.Running: "running A.", task.Done: "failed Lost.", task.Stopped: "stopped A. Lost.", task.Failed: "failed A. Lost."} {
		step := Step{State: state, Phrase: message.Plain("A.")}
		if AddCopy(&step, &Progress{}, nil, message.Plain("Lost."), 1); string(step.State)+" "+step.Phrase.String() != want {
			t.Errorf("%s became %+v", state, step)
		}
	}
}

func TestAFolderThatCannotBePreparedIsNotRetried(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work", MaxAttempts: 3}, Given{})
	step := Unprepared(l.terms, &l.run, &l.p, "", errors.New("Access is denied.")) //nolint:revive // as Windows words it
	if step.State != task.Failed || step.Phrase.String() != "The run's copy could not be made: Access is denied." {
		t.Errorf("%+v", step)
	}
}
