package outcome

import (
	"cmp"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// maxLimitDelay is the longest wait between tries when a limit's end is unknown.
const maxLimitDelay = 30 * time.Minute

// afterFault follows an error of the CLI's own. None of these uses an attempt.
func (t *turn) afterFault(f *agent.Fault) Step {
	if !t.out.Active {
		t.p.Try.Elapsed -= t.result.Elapsed // it only waited
	}
	t.cutOff()
	switch f.Kind {
	case agent.Auth:
		return t.cannotRun(task.ReasonAuth, message.New("outcome.signed-out", t.title(), asideOf(f.Says()), t.profile.Traits().SignIn))
	case agent.Credit:
		return t.cannotRun(task.ReasonAuth, message.New("outcome.no-credit", t.title(), asideOf(f.Says())))
	case agent.Setup:
		return t.cannotRun(task.ReasonSpawn, message.New("outcome.refused-to-start", t.title(), asideOf(f.Says())))
	case agent.Lost:
		return t.lostSession(f.Says())
	case agent.Refusal, agent.Overrun:
		return t.balked(f)
	}
	if t.overBudget() {
		return t.failOnBudget()
	}
	t.p.Try.Lost = 0                                 // a session whose first request has to wait may not be kept, however often that happens
	if f.Kind == agent.Offline && t.terms.JustWoke { // that is no outage, and the queue holds the run until there is a network
		why := message.New("outcome.slept", t.title())
		t.note("wait", why)
		return t.wait(task.ReasonOffline, 0, why)
	}
	t.p.Waits++
	if f.Kind == agent.Limit {
		return t.limited(f)
	}
	return t.offline(f)
}

// nextTry is never at once, even where retries are: nothing limits how often a wait repeats.
func (t *turn) nextTry(most time.Duration) time.Duration {
	return backoff(cmp.Or(t.terms.Settings.RetryDelay.Std(), time.Second), t.p.Waits, most)
}

// cannotRun ends the run on what no retry would mend. If that befalls the fallback, the
// run waits for its own agent instead.
func (t *turn) cannotRun(reason task.Reason, says message.Phrase) Step {
	if t.p.Parked == nil || t.p.Parked.Agent != t.terms.Spec.Agent {
		return t.end(task.Failed, reason, says)
	}
	t.note("fallback", message.New("outcome.no-fallback", says))
	t.p.NoFallback = true
	until := t.swap(0)
	return t.waitForReset(until)
}

func (t *turn) limited(f *agent.Fault) Step {
	until := f.Until
	if until <= t.now {
		until = t.now.Add(t.nextTry(maxLimitDelay))
	}
	p, fallback := t.p, t.terms.Spec.Fallback
	t.step.Hold = Hold{Agent: p.Agent, Reason: task.ReasonLimit, Until: until}
	if p.Parked == nil && fallback != "" && fallback != p.Agent {
		p.Parked = &Parked{Agent: fallback}
	}
	if p.Parked != nil && !p.NoFallback && p.Parked.Until < until {
		limited := t.title()
		until = t.swap(until)
		t.note("fallback", message.New("outcome.fallback", limited, p.Agent))
		if until <= t.now {
			return t.goOn(KindAgent)
		}
	}
	return t.waitForReset(until)
}

// swap parks the present agent until its reset, takes up the parked one, and gives that one's.
func (t *turn) swap(reset task.Time) task.Time {
	p, other := t.p, *t.p.Parked
	p.Parked = &Parked{Agent: p.Agent, Until: reset, Conversation: p.Conversation}
	if other.Session == "" || p.Briefed { // else nothing has happened that its session does not know
		t.newSession("fallback", "")
	} else {
		p.Conversation = other.Conversation
	}
	p.Agent = other.Agent
	t.run.Agent, t.run.SessionID = p.Agent, p.Session
	t.profile, _ = t.terms.Settings.Profile(AsAgent(t.terms.Spec, p.Agent)) // starting the round reports any error
	return other.Until
}

func (t *turn) waitForReset(until task.Time) Step {
	when := moment(until.Std().In(t.terms.Zone))
	t.note("wait", message.New("outcome.limit-waiting", t.title(), when))
	return t.wait(task.ReasonLimit, until, message.New("outcome.limit", t.title(), when))
}

// offline adds up its own waits instead of reading the clock, so that a night asleep does
// not count as an outage.
func (t *turn) offline(f *agent.Fault) Step {
	limit, first := t.terms.Settings.OfflineLimit, t.p.Offline == 0
	if !t.out.Active {
		t.p.Offline += t.result.Elapsed
	}
	if limit > 0 && t.p.Offline >= limit.Std() {
		return t.end(task.Failed, task.ReasonOffline, message.New("outcome.offline-too-long",
			t.title(), limit, asideOf(f.Says())))
	}
	delay := t.nextTry(maxRetryDelay)
	delay = min(delay, cmp.Or(max(limit.Std()-t.p.Offline, 0), delay))
	t.p.Offline += delay
	t.step.Hold = Hold{Agent: t.p.Agent, Reason: task.ReasonOffline, Until: t.now.Add(delay)}
	if first {
		t.note("wait", message.New("outcome.offline-waiting", t.title(), asideOf(f.Says())))
	}
	return t.wait(task.ReasonOffline, t.now.Add(delay), message.New("outcome.offline", t.title(), asideOf(f.Says())))
}
