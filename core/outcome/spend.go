package outcome

import (
	"cmp"
	"fmt"
	"math"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// Reached is true once spent has used up a cap. Zero is no cap.
func Reached(spent, limit agent.Usage) bool {
	return limit.USD > 0 && spent.USD >= limit.USD || limit.Tokens > 0 && spent.Tokens >= limit.Tokens
}

func runBudget(spec task.Spec) agent.Usage {
	usd, tokens, _ := spec.Budget.Parse() // it was validated when saved
	return agent.Usage{USD: usd, Tokens: tokens}
}

// Left is what the next round may spend, by the run's budget and the day's.
func (p Progress) Left(spec task.Spec, given Given) agent.Usage {
	budget := runBudget(spec)
	return agent.Usage{
		USD:    tighter(budget.USD, p.Spent.USD, given.DailyUSD),
		Tokens: tighter(budget.Tokens, p.Spent.Tokens, given.DailyTokens),
	}
}

func tighter[N int64 | float64](budget, spent, daily N) N {
	if budget <= spent {
		return daily
	}
	return min(budget-spent, cmp.Or(daily, budget))
}

// count books the round's spending. Some CLIs give a total over the whole session, which
// alone includes what a killed round spent; others give the round's own.
func (t *turn) count() {
	p, out := t.p, t.out
	t.spent = agent.Usage{
		USD:    share(out.Round.USD, out.Total.USD, &p.Counted.USD, p.Foreign),
		Tokens: share(out.Round.Tokens, out.Total.Tokens, &p.Counted.Tokens, p.Foreign),
	}
	p.Foreign = p.Foreign && out.Total == agent.Usage{}
	p.Spent.USD = math.Round((p.Spent.USD+t.spent.USD)*1e9) / 1e9
	p.Spent.Tokens += t.spent.Tokens
	// A round that was killed before its CLI named a figure did not cost nothing: its cost is unknown.
	traits, known := t.profile.Traits(), out.Finished || out.Fault != nil && !out.Active
	if traits.Cost && (known || p.Spent.USD > 0) {
		t.run.CostUSD = new(p.Spent.USD)
	}
	if traits.Tokens && (known || p.Spent.Tokens > 0) {
		t.run.Tokens = new(p.Spent.Tokens)
	}
}

// share gives a round's part of a session's spending, and moves on what is counted of that.
// A foreign session was also used outside Errand, so its total says little.
func share[N int64 | float64](round, total N, counted *N, foreign bool) N {
	before := *counted
	switch {
	case total <= 0:
		*counted += max(round, 0)
		return max(round, 0)
	case round > 0 && (foreign || total < before):
		*counted = total
		return round
	case total < before: // the CLI has started counting anew
		*counted = total
		return total
	default:
		*counted = total
		return max(total-before, round) // the total may leave out sub-agents
	}
}

func (t *turn) overBudget() bool {
	return t.terms.Spec.IsAgent() && Reached(t.p.Spent, runBudget(t.terms.Spec))
}

func (t *turn) overDailyBudget() bool {
	return Reached(t.spent, agent.Usage{USD: t.terms.Given.DailyUSD, Tokens: t.terms.Given.DailyTokens})
}

func (t *turn) failOnBudget() Step {
	if runBudget(t.terms.Spec) == (agent.Usage{}) {
		return t.end(task.Failed, task.ReasonBudget, message.New("outcome.own-cap", t.title()))
	}
	spent := message.New("outcome.tokens", t.p.Spent.Tokens)
	if runBudget(t.terms.Spec).USD > 0 {
		spent = message.Plain(fmt.Sprintf("$%.2f", t.p.Spent.USD))
	}
	return t.end(task.Failed, task.ReasonBudget, message.New("outcome.budget",
		t.terms.Spec.Budget, spent))
}

// afterBudget follows a round that was ended for its spending.
func (t *turn) afterBudget() Step {
	t.cutOff()
	budget, daily := runBudget(t.terms.Spec).USD, t.terms.Given.DailyUSD
	// The CLI's own count may fall a little short of the cap that it stopped at.
	runCapWasTighter := budget > 0 && (daily == 0 || budget-(t.p.Spent.USD-t.spent.USD) <= daily)
	if t.overBudget() || !t.overDailyBudget() && (runCapWasTighter || daily == 0) {
		return t.failOnBudget()
	}
	t.note("resume", message.New("outcome.daily-share"))
	return t.goOn(KindAgent)
}
