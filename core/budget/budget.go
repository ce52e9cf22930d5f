// Package budget counts a day's spending against the daily budget. It does no I/O, and has no clock.
//
// A round's spending is known only when it ends. So that rounds side by side cannot each
// spend all that is left, each is given a share, at which it is ended. Its run then goes on
// with a new share, if there is one.
package budget

import (
	"time"

	"errand/core/task"
)

// Amount is spending, in both of the units that agents report.
type Amount struct {
	USD    float64
	Tokens int64
}

// Plus adds two amounts.
func (a Amount) Plus(b Amount) Amount { return Amount{a.USD + b.USD, a.Tokens + b.Tokens} }

// Reaches is true if the amount uses a budget up.
func (a Amount) Reaches(budget task.Budget) bool {
	return budget != "" && budget.Reached(a.USD, a.Tokens)
}

// Day is what has been spent between two midnights. The zero Day covers no time.
type Day struct {
	Start, End task.Time
	Spent      Amount
}

// DayOf is the day that holds an instant, with nothing counted yet.
func DayOf(now task.Time, zone *time.Location) Day {
	year, month, day := now.Std().In(zone).Date()
	return Day{
		Start: task.At(time.Date(year, month, day, 0, 0, 0, 0, zone)),
		End:   max(now+1, task.At(time.Date(year, month, day+1, 0, 0, 0, 0, zone))),
	}
}

// Covers is false once the day has to be counted afresh.
func (d *Day) Covers(now task.Time) bool { return d.Start != 0 && now >= d.Start && now < d.End }

// Spend books an amount, and says whether it is the one that uses the budget up.
func (d *Day) Spend(amount Amount, budget task.Budget) (usesUp bool) {
	before := d.Spent
	d.Spent = before.Plus(amount)
	return !before.Reaches(budget) && d.Spent.Reaches(budget)
}

// Share is what a round may spend, given what is spent or set aside already.
func Share(budget task.Budget, claimed Amount) Amount {
	usd, tokens, _ := budget.Parse() // it was validated when saved
	return Amount{shareOf(usd, claimed.USD), shareOf(tokens, claimed.Tokens)}
}

// shareOf is half of what is free, but no sliver: every end of a round costs a resume.
func shareOf[N int64 | float64](budget, claimed N) N {
	free := max(0, budget-claimed)
	return min(free, max(free-free/2, budget/10))
}
