package outcome

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/settings"
	"errand/core/task"
)

// loop drives Next as the engine does, storing the progress between rounds.
type loop struct {
	terms Terms
	run   task.Run
	p     Progress
	now   task.Time
}

func newLoop(spec task.Spec, given Given) *loop {
	s := settings.Default()
	l := &loop{terms: Terms{Spec: s.Resolve(spec, "claude"), Settings: s, Zone: time.UTC, Given: given}, now: task.At(time.Date(2027, 3, 1, 22, 0, 0, 0, time.UTC))}
	l.p = Start(l.terms.Spec, given, &l.run)
	return l
}

func (l *loop) advance(r Result) Step {
	step := Next(l.terms, &l.run, &l.p, r, l.now)
	stored := encode(l.p)
	l.p = Progress{}
	if err := json.Unmarshal(stored, &l.p); err != nil {
		panic(err)
	}
	return step
}

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

func exited(code int, out agent.Outcome) Result {
	return Result{ExitCode: &code, Watch: encode(out)}
}

func said(message string, round, total agent.Usage) Result {
	return exited(0, agent.Outcome{Session: "s", Final: message, Active: true, Finished: true, Calls: 1, Round: round, Total: total})
}

func faulted(kind agent.FaultKind, until task.Time) Result {
	return exited(1, agent.Outcome{Session: "s", Fault: &agent.Fault{Kind: kind, Text: "no", Until: until}})
}

func TestRetryDelayDoublesUpToFiveMinutes(t *testing.T) {
	l := newLoop(task.Spec{Command: []string{"false"}, MaxAttempts: 7}, Given{})
	for _, seconds := range []int{30, 60, 120, 240, 300, 300} {
		if step := l.advance(exited(1, agent.Outcome{})); step.Reason != task.ReasonRetry || step.WaitUntil.Sub(l.now) != time.Duration(seconds)*time.Second {
			t.Fatalf("%+v, want a retry in %d s", step, seconds)
		}
	}
	if step := l.advance(exited(3, agent.Outcome{})); step.Reason != task.ReasonExit || l.run.Attempts != 7 || *l.run.ExitCode != 3 {
		t.Errorf("%+v of %+v", step, l.run)
	}
}

func TestSpendingIsCountedOnce(t *testing.T) {
	usd := func(amount float64) agent.Usage { return agent.Usage{USD: amount} }
	killed := Result{Cause: CauseSilence, Watch: encode(agent.Outcome{Session: "s", Active: true})}
	more, done := "STATUS: continue", "STATUS: done"
	for name, c := range map[string]struct {
		session string
		given   Given
		rounds  []Result
		want    float64
	}{
		"over resumes":          {"", Given{}, []Result{said(more, usd(1), usd(1)), said(done, usd(2), usd(3))}, 3},
		"with a killed round":   {"", Given{}, []Result{killed, said(done, usd(2), usd(5))}, 5},
		"after an earlier run":  {"continue", Given{Session: "s", SessionUSD: 4}, []Result{said(done, usd(1), usd(5))}, 1},
		"in the user's session": {"s", Given{Session: "s"}, []Result{said(more, usd(1), usd(50)), said(done, usd(2), usd(52))}, 3},
		"over a lost session":   {"", Given{}, []Result{said(more, usd(1), usd(1)), faulted(agent.Lost, 0), said(done, usd(2), usd(2))}, 3},
	} {
		l := newLoop(task.Spec{Prompt: "Work", Session: c.session}, c.given)
		for _, r := range c.rounds {
			l.advance(r)
		}
		if got := task.Value(l.run.CostUSD); got != c.want {
			t.Errorf("%s: $%v, want $%v", name, got, c.want)
		}
	}
	l := newLoop(task.Spec{Prompt: "Work"}, Given{})
	if l.advance(killed); l.run.CostUSD != nil {
		t.Errorf("a killed round cost $%v, want unknown", *l.run.CostUSD)
	}
}

func TestAnOutageIsWaitedOutForSixHours(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work"}, Given{})
	var waited time.Duration
	step := l.advance(faulted(agent.Offline, 0))
	for ; step.State == task.Pending; step = l.advance(faulted(agent.Offline, 0)) {
		waited += step.WaitUntil.Sub(l.now)
		l.now = step.WaitUntil.Add(8 * time.Hour) // asleep
	}
	if step.Reason != task.ReasonOffline || waited != 6*time.Hour || l.run.Attempts != 1 {
		t.Errorf("%+v after %s", step, waited)
	}
}

func TestAConnectionLostToSleepIsNoOutage(t *testing.T) {
	l := newLoop(task.Spec{Prompt: "Work"}, Given{})
	l.terms.JustWoke = true
	step := l.advance(faulted(agent.Offline, 0))
	if step.State != task.Pending || step.WaitUntil != 0 || step.Hold.Agent != "" || l.p.Offline != 0 || l.p.Waits != 0 {
		t.Errorf("%+v, with %+v", step, l.p)
	}
}

func TestWithBothAgentsLimitedTheRunWaitsForTheFirstReset(t *testing.T) {
	for _, c := range []struct {
		second, wait time.Duration
		agent        string
	}{{3 * time.Hour, 2 * time.Hour, "claude"}, {time.Hour, time.Hour, "codex"}} {
		l := newLoop(task.Spec{Prompt: "Work", Fallback: "codex"}, Given{})
		if step := l.advance(faulted(agent.Limit, l.now.Add(2*time.Hour))); step.State != task.Running || step.Hold.Agent != "claude" || l.run.Agent != "codex" {
			t.Fatalf("%+v of %+v", step, l.run)
		}
		step := l.advance(faulted(agent.Limit, l.now.Add(c.second)))
		if step.Reason != task.ReasonLimit || step.WaitUntil != l.now.Add(c.wait) || step.Hold.Agent != "codex" || l.run.Agent != c.agent || l.p.Session != "s" {
			t.Errorf("%+v of %+v", step, l.run)
		}
	}
}

// Whatever the rounds give, each step is a valid one, every ending has its sentence, done
// needs a passed check, and the limits on rounds and attempts hold.
func TestAnySequenceOfRounds(t *testing.T) {
	none := agent.Usage{}
	results := []Result{
		said("STATUS: done", none, none), said("STATUS: nothing", none, none), said("STATUS: continue", agent.Usage{Tokens: 40}, none),
		said("STATUS: blocked: a\tb", none, none), said("Which one?\nSay.", none, none), exited(0, agent.Outcome{}), exited(1, agent.Outcome{}),
		{Cause: CauseSilence}, {Cause: CauseLoop}, {Cause: CauseTimeout}, {Cause: CauseInterrupted}, {Cause: CauseSpawn, Error: message.Plain("it is missing")}, {Cause: "user"},
		faulted(agent.Limit, 0), faulted(agent.Offline, 0), faulted(agent.Auth, 0), faulted(agent.Lost, 0), faulted(agent.Other, 0),
	}
	if err := flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1")); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		maybe := func(value string) string { return rapid.SampledFrom([]string{"", value}).Draw(t, value) }
		l := newLoop(task.Spec{
			Prompt: "Work", MaxRounds: 4, Check: maybe("check"), OnlyIf: maybe("gate"), Fallback: maybe("codex"), Budget: task.Budget(maybe("100 tokens")),
		}, Given{})
		for _, r := range rapid.SliceOfN(rapid.SampledFrom(results), 40, 40).Draw(t, "rounds") {
			kind := l.p.Kind
			step := l.advance(r)
			switch {
			case !slices.Contains(task.Reasons[step.State], step.Reason):
				t.Fatalf("no such step: %+v", step)
			case step.Reason != "" && (!strings.HasSuffix(step.Phrase.String(), ".") || strings.ContainsAny(step.Phrase.String(), "\n%")):
				t.Fatalf("not a sentence: %+v", step)
			case step.State == task.Pending && step.WaitUntil <= l.now:
				t.Fatalf("waits for the past: %+v", step)
			case step.State == task.Done && l.terms.Spec.Check != "" && (kind != KindCheck || *r.ExitCode != 0):
				t.Fatalf("done without its check: %+v", step)
			case l.run.Attempts > 3 || l.p.Try.Rounds > 4 || l.p.Try.Unblocks > 3:
				t.Fatalf("past its limits: %+v", l.p)
			case !step.State.Live():
				return
			case !slices.Contains([]string{"", "continue", "ask", "steer", "nudge", "check", "resume"}, l.p.Cue.Step):
				t.Fatalf("no prompt for %+v", l.p.Cue)
			}
		}
	})
}

func TestWaitsGrowWhileNoModelAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		fault    agent.FaultKind
		fallback string
		delay    time.Duration
	}{
		"with both agents limited":    {agent.Limit, "codex", 30 * time.Second},
		"in a limit, with no delay":   {agent.Limit, "", 0},
		"in an outage, with no delay": {agent.Offline, "", 0},
	} {
		l := newLoop(task.Spec{Prompt: "Work", Fallback: c.fallback}, Given{})
		l.terms.Settings.RetryDelay = task.Duration(c.delay)
		start := l.now
		for range 30 {
			l.now = max(l.now+1, l.advance(faulted(c.fault, 0)).WaitUntil)
		}
		if waited := l.now.Sub(start); waited < time.Hour {
			t.Errorf("%s: 30 tries in %s", name, waited)
		}
	}
}

func TestAReplyFollowsItsSessionOnlyToTheFallback(t *testing.T) {
	given := Given{IsReply: true, Session: "s", SessionAgent: "codex"}
	if p := newLoop(task.Spec{Prompt: "Work", Fallback: "codex"}, given).p; p.Agent != "codex" || p.Session != "s" {
		t.Errorf("after a fallback: %+v", p)
	}
	if p := newLoop(task.Spec{Prompt: "Work", Agent: "claude"}, given).p; p.Agent != "claude" || p.Session != "" {
		t.Errorf("after the task was given another agent: %+v", p)
	}
}

func TestARetryMessageReadsWell(t *testing.T) {
	step := newLoop(task.Spec{Prompt: "Work", MaxUnreachable: 1}, Given{}).advance(exited(1, agent.Outcome{}))
	if !strings.Contains(step.Phrase.String(), "Claude Code") || strings.Contains(step.Phrase.String(), "1 dead rounds") {
		t.Error(step.Phrase.String())
	}
}

func TestACapInTheTemplateIsNamed(t *testing.T) {
	if step := newLoop(task.Spec{Prompt: "Work"}, Given{}).advance(faulted(agent.Budget, 0)); !strings.Contains(step.Phrase.String(), "its own arguments") {
		t.Error(step.Phrase.String())
	}
}
