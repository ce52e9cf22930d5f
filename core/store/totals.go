package store

import (
	"errand/core/store/queries"
	"errand/core/task"
)

const quarterHour = 15 * 60 * 1000

// Total sums what ended, and what was spent, from a time on.
type Total struct {
	At                             task.Time
	Done, Failed, Stopped, Skipped int
	Doubtful                       int // of those that are done: unconfirmed, or denied something
	Seconds                        float64
	Spending
}

// Spending is what agents have cost.
type Spending struct {
	USD    float64
	Tokens int64
}

// SpendingOf reads a run's, counting what is unknown as nothing.
func SpendingOf(r *task.Run) Spending { return Spending{task.Value(r.CostUSD), task.Value(r.Tokens)} }

// totalOf counts an ended run. Its spending is left out: Spend has it round by round.
func totalOf(r *task.Run) Total {
	total := Total{At: r.EndedAt}
	switch r.State {
	case task.Done:
		if total.Done = 1; !r.Clean() {
			total.Doubtful = 1
		}
	case task.Failed:
		total.Failed = 1
	case task.Stopped:
		total.Stopped = 1
	default:
		total.Skipped = 1
	}
	if r.StartedAt != 0 {
		total.Seconds = max(0, r.EndedAt.Sub(r.StartedAt).Seconds())
	}
	return total
}

func (tx *Tx) addTotal(at task.Time, t Total) {
	tx.note(tx.write.AddTotal(ctx, queries.AddTotalParams{
		At: int64(at / quarterHour * quarterHour), Done: int64(t.Done), Failed: int64(t.Failed), Stopped: int64(t.Stopped), Skipped: int64(t.Skipped),
		Doubtful: int64(t.Doubtful), Seconds: t.Seconds, Cost: t.USD, Tokens: t.Tokens,
	}))
}

// Spend books what a round cost, to the day and to its session.
func (tx *Tx) Spend(at task.Time, session string, spent Spending) {
	if spent == (Spending{}) {
		return
	}
	tx.addTotal(at, Total{Spending: spent})
	if session != "" {
		tx.note(tx.write.ChargeSession(ctx, queries.ChargeSessionParams{ID: session, Cost: spent.USD, Tokens: spent.Tokens}))
	}
}

// SessionSpending is what has been booked to a session.
func (r *Reader) SessionSpending(session string) (s Spending, err error) {
	row, err := orZero(r.q.SessionSpending(ctx, session))
	return Spending(row), err
}

// SpendingBetween sums the quarter hours that start from one time up to another.
func (r *Reader) SpendingBetween(from, to task.Time) (s Spending, err error) {
	row, err := r.q.SpendingBetween(ctx, queries.SpendingBetweenParams{Since: int64(from), Until: int64(to)})
	return Spending(row), err
}

func storedTotal(t *queries.Total) Total {
	return Total{task.Time(t.At), int(t.Done), int(t.Failed), int(t.Stopped), int(t.Skipped), int(t.Doubtful), t.Seconds, Spending{t.Cost, t.Tokens}}
}
