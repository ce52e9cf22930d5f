package engine

import (
	"fmt"
	"time"

	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

// A round's spending is known only when it ends. So that rounds side by side cannot each
// spend all that is left of the daily budget, each is given a share of it, at which it is
// ended. The run then goes on with a new share, if there is one.

// claimed is what today's rounds have spent, and what the running ones still may.
func (e *Engine) claimed() store.Spending {
	sum := e.spent
	for id, share := range e.shares {
		if run := e.runs.Get(id); run != nil && queue.IsRunning(run) {
			sum.USD += share.USD
			sum.Tokens += share.Tokens
		}
	}
	return sum
}

// noShareLeft is true while no further agent round may start.
func (e *Engine) noShareLeft() bool {
	budget := e.Settings().DailyBudget
	if budget == "" {
		return false
	}
	claimed := e.claimed()
	return budget.Reached(claimed.USD, claimed.Tokens)
}

// giveShare sets a part of the daily budget aside for an agent's round.
func (c *Change) giveShare(w *work) {
	usd, tokens, _ := c.Settings().DailyBudget.Parse() // it was validated when saved
	claimed, given := c.claimed(), &w.snapshot.Given
	given.DailyUSD, given.DailyTokens = shareOf(usd, claimed.USD), shareOf(tokens, claimed.Tokens)
	c.holdShare(w)
}

func (c *Change) holdShare(w *work) {
	c.shares[w.run.ID] = store.Spending{USD: w.snapshot.Given.DailyUSD, Tokens: w.snapshot.Given.DailyTokens}
}

// shareOf is half of what is free, but no sliver: every end of a round costs a resume.
func shareOf[N int64 | float64](budget, claimed N) N {
	free := max(0, budget-claimed)
	return min(free, max(free-free/2, budget/10))
}

// countSpending starts a new day's count at midnight.
func (c *Change) countSpending() (err error) {
	if c.today != 0 && c.Now >= c.today && c.Now < c.tomorrow {
		return nil
	}
	year, month, day := c.Now.Std().In(c.zone).Date()
	c.today = task.At(time.Date(year, month, day, 0, 0, 0, 0, c.zone))
	c.tomorrow = max(c.Now+1, task.At(time.Date(year, month, day+1, 0, 0, 0, 0, c.zone)))
	c.spent, err = c.Tx.SpendingBetween(c.today, c.tomorrow)
	return err
}

func (e *Engine) overBudget() bool {
	budget := e.Settings().DailyBudget
	return budget != "" && budget.Reached(e.spent.USD, e.spent.Tokens)
}

// spend books a round's cost, and tells the user once when it uses up the day's budget.
func (c *Change) spend(session string, spent store.Spending) error {
	if err := c.countSpending(); err != nil {
		return err
	}
	was := c.overBudget()
	c.Tx.Spend(c.Now, session, spent)
	c.spent.USD += spent.USD
	c.spent.Tokens += spent.Tokens
	if !was && c.overBudget() {
		c.Notify(task.Notice{Kind: "budget", Title: "Errand", Message: fmt.Sprintf("Today's budget of %s is spent; agent runs wait until tomorrow.", c.Settings().DailyBudget)})
	}
	return nil
}
