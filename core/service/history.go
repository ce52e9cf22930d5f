package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"errand/core/budget"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

const (
	maxDays    = 366
	mostDays   = 10 * maxDays // of figures
	mostCosted = 100
)

func (s *Service) serveHistory() {
	Handle(s, ops.RunStats, func(ctx context.Context, q ops.StatsQuery) (ops.Stats, error) {
		if q.Days > maxDays {
			return ops.Stats{}, task.RefuseField("days", "request.too-many", q.Days, maxDays)
		}
		first := s.dateOf(task.At(s.engine.Now())).AddDate(0, 0, 1-cmp.Or(q.Days, 30))
		return s.figures(ctx, ops.RunQuery{Name: q.Name, From: first.Format(time.DateOnly)})
	})
	Handle(s, ops.RunFigures, s.figures)
	Handle(s, ops.RunCosts, s.costs)
}

// dateOf gives a time's local date as midnight in UTC, where every day has 24 hours.
func (s *Service) dateOf(at task.Time) time.Time {
	year, month, day := at.Std().In(s.engine.Zone()).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// localDay reads a date.
func (s *Service) localDay(field, text string) (budget.Day, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil || date.Year() <= 1970 {
		return budget.Day{}, task.RefuseField(field, "history.bad-date", message.Quote(text, 40))
	}
	zone := s.engine.Zone()
	return budget.DayOf(task.At(time.Date(date.Year(), date.Month(), date.Day(), 12, 0, 0, 0, zone)), zone), nil // noon exists on every day
}

func (s *Service) runFilter(q ops.RunQuery) (store.RunFilter, error) {
	by := store.RunFilter{Text: q.Text, Agent: q.Agent, State: q.State, Unread: q.Unread}
	if _, known := task.Reasons[q.State]; !known && q.State != "" {
		return by, task.RefuseField("state", "task.not-a-choice", message.Quote(string(q.State), 40), "pending, running, done, failed, stopped, skipped")
	}
	if q.Name != "" {
		t, err := s.store.Task(q.Name)
		if err != nil {
			return by, err
		}
		by.Task = t.Key
	}
	if q.From != "" {
		day, err := s.localDay("from", q.From)
		if by.Since = day.Start; err != nil {
			return by, err
		}
	}
	if q.To != "" {
		day, err := s.localDay("to", q.To)
		if by.Until = day.End; err != nil {
			return by, err
		} else if by.Until <= by.Since {
			return by, task.RefuseField("to", "history.backwards", q.To, q.From)
		}
	}
	return by, nil
}

// boundedFilter ends with today at the latest, and has a start.
func (s *Service) boundedFilter(q ops.RunQuery) (store.RunFilter, error) {
	by, err := s.runFilter(q)
	if err != nil {
		return by, err
	}
	zone := s.engine.Zone()
	if today := budget.DayOf(task.At(s.engine.Now()), zone); by.Until == 0 || by.Until > today.End {
		by.Until = today.End
	}
	if by.Since == 0 {
		first, err := s.store.FirstTotal()
		if err != nil {
			return by, err
		}
		by.Since = budget.DayOf(min(cmp.Or(first, by.Until), by.Until-1), zone).Start
	}
	by.Since = max(by.Since, budget.DayOf(by.Until.Add(-mostDays*24*time.Hour), zone).Start)
	return by, nil
}

func (s *Service) figures(_ context.Context, q ops.RunQuery) (ops.Stats, error) {
	stats := ops.Stats{Days: []ops.Day{}}
	by, err := s.boundedFilter(q)
	if err != nil {
		return stats, err
	}
	first := s.dateOf(by.Since)
	for date, last := first, s.dateOf(by.Until-1); !date.After(last); date = date.AddDate(0, 0, 1) {
		stats.Days = append(stats.Days, ops.Day{Date: date.Format(time.DateOnly)})
	}
	totals, err := s.store.Totals(by)
	for _, t := range totals {
		i := int(s.dateOf(t.At).Sub(first) / (24 * time.Hour))
		d := &stats.Days[min(max(i, 0), len(stats.Days)-1)] // a clock that is put back can cross midnight
		d.Done, d.Failed, d.Stopped, d.Skipped = d.Done+t.Done, d.Failed+t.Failed, d.Stopped+t.Stopped, d.Skipped+t.Skipped
		d.Doubtful, d.Seconds, d.CostUSD, d.Tokens = d.Doubtful+t.Doubtful, d.Seconds+t.Seconds, d.CostUSD+t.USD, d.Tokens+t.Tokens
	}
	return stats, err
}

func (s *Service) costs(_ context.Context, q ops.RunQuery) (ops.Costs, error) {
	by, err := s.boundedFilter(q)
	if err != nil {
		return ops.Costs{}, err
	}
	spent, err := s.store.SpentBy(by)
	return ops.Costs{
		Tasks:  rank(spent, func(row store.Spent) ops.Cost { return ops.Cost{Name: row.Name, Title: row.Title} }),
		Agents: rank(spent, func(row store.Spent) ops.Cost { return ops.Cost{Name: row.Agent} }),
	}, err
}

// rank sums up by what label gives. Some agents report only tokens, so an entry ranks by its
// share of the dollars or of the tokens, whichever is larger.
func rank(spent []store.Spent, label func(store.Spent) ops.Cost) []ops.Cost {
	add := func(sum ops.Cost, runs int, usd float64, tokens int64) ops.Cost {
		sum.Runs, sum.CostUSD, sum.Tokens = sum.Runs+runs, sum.CostUSD+usd, sum.Tokens+tokens
		return sum
	}
	sums, all := map[string]ops.Cost{}, ops.Cost{}
	for _, row := range spent {
		entry := label(row)
		sums[entry.Name] = add(cmp.Or(sums[entry.Name], entry), row.Runs, row.USD, row.Tokens)
		all = add(all, row.Runs, row.USD, row.Tokens)
	}
	others := sums[""]
	delete(sums, "")
	share := func(c ops.Cost) float64 {
		return max(c.CostUSD/cmp.Or(all.CostUSD, 1), float64(c.Tokens)/float64(cmp.Or(all.Tokens, 1)))
	}
	ranked := slices.AppendSeq([]ops.Cost{}, maps.Values(sums))
	slices.SortFunc(ranked, func(a, b ops.Cost) int { return cmp.Or(cmp.Compare(share(b), share(a)), cmp.Compare(a.Name, b.Name)) })
	kept := min(len(ranked), mostCosted)
	for _, c := range ranked[kept:] {
		others = add(others, c.Runs, c.CostUSD, c.Tokens)
	}
	if others.Runs == 0 {
		return ranked
	}
	return append(ranked[:kept], others)
}
