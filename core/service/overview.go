package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"errand/core/engine"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

const (
	todayLimit  = 50
	recentLimit = 8
	maxDays     = 366
	keyDigest   = "digest"
)

func (s *Service) serveOverview() {
	Handle(s, ops.AppToday, s.today)
	Handle(s, ops.AppDigest, s.digest)
	Handle(s, ops.RunStats, s.stats)
}

// Status gives all but what the process knows of itself.
func (s *Service) Status() (ops.Status, error) {
	status := ops.Status{
		Version: host.Version, Home: string(s.engine.Home), Inbox: s.engine.Home.Inbox(s.engine.Settings().Inbox), Timezone: s.engine.Zone().String(),
	}
	status.Revision, _ = s.engine.Changed.Watch()
	s.engine.Look(func(v engine.View) { v.Status(&status) })
	var err error
	status.Results, err = s.store.CountResults()
	return status, errors.Join(err, s.store.Counts(&status))
}

func (s *Service) today(context.Context, ops.None) (today ops.Today, err error) {
	s.engine.Results.Glance()
	var running []int64
	s.engine.Look(func(v engine.View) { running = v.Today(&today) })
	running = running[:min(len(running), todayLimit)]
	var errs [8]error
	var byID map[int64]*task.Run
	today.Approvals, _, errs[0] = s.store.ListTasks(ops.TaskQuery{Filter: "approval", Limit: todayLimit})
	today.Failures, errs[1] = s.store.Failures(todayLimit)
	today.Unread, errs[2] = s.store.UnreadResults(todayLimit)
	today.Recent, errs[3] = s.store.RecentResults(recentLimit)
	today.Upcoming, errs[4] = s.store.Upcoming(todayLimit)
	today.Hours, errs[5] = s.timeline()
	byID, errs[6] = s.store.RunsByID(running)
	today.Running = []task.Run{}
	for _, id := range running {
		if run := byID[id]; run != nil && run.State == task.Running {
			today.Running = append(today.Running, *run)
		}
	}
	for i := 0; i < len(today.Failures) && errs[7] == nil; i++ {
		errs[7] = s.offer(&today.Failures[i], false)
	}
	s.explain(today.Running, today.Unread, today.Recent)
	s.engine.Look(func(v engine.View) {
		for i := range today.Approvals {
			v.ExplainTask(&today.Approvals[i])
		}
	})
	return today, errors.Join(errs[:]...)
}

func (s *Service) digest(ctx context.Context, q ops.DigestQuery) (ops.Digest, error) {
	now := task.At(s.engine.Now())
	digest := ops.Digest{Since: q.Since, Approvals: []string{}}
	if q.Since == 0 {
		digest.Since = now.Add(-24 * time.Hour)
		if err := s.store.Load(keyDigest, &digest.Since); err != nil {
			return digest, err
		}
	}
	var err error
	if digest.Results, err = s.engine.Results.Count(ctx); err != nil {
		return digest, err
	}
	approvals, _, err := s.store.ListRows(ops.TaskQuery{Filter: "approval"})
	if err != nil {
		return digest, err
	}
	for i := range approvals {
		digest.Approvals = append(digest.Approvals, approvals[i].Name)
	}
	endings, err := s.store.EndingsSince(digest.Since, now)
	if err != nil {
		return digest, err
	}
	ids := make([]int64, len(endings))
	for i, ending := range endings {
		ids[i] = ending.Run
	}
	runs, err := s.store.RunsByID(ids)
	if err != nil {
		return digest, err
	}
	lists := map[string][]ops.DigestItem{"needsYou": {}, "done": {}, "nothing": {}, "other": {}}
	for _, ending := range endings {
		if run := runs[ending.Run]; run != nil {
			run.ShownReason = run.Verdict()
			lists[ending.Kind] = append(lists[ending.Kind], ops.DigestItem{Run: *run, Count: ending.Count})
		}
		digest.CostUSD += ending.USD
		digest.Tokens += ending.Tokens
	}
	digest.NeedsYou, digest.Done, digest.Nothing, digest.Other = lists["needsYou"], lists["done"], lists["nothing"], lists["other"]
	if q.Peek {
		return digest, nil
	}
	return digest, s.store.Update(func(tx *store.Tx) error { tx.Save(keyDigest, now); return nil })
}

func (s *Service) stats(_ context.Context, q ops.StatsQuery) (stats ops.Stats, err error) {
	if q.Days > maxDays {
		return stats, task.RefuseField("days", "request.too-many", q.Days, maxDays)
	}
	zone := s.engine.Zone()
	stats.Days = make([]ops.Day, cmp.Or(q.Days, 30))
	year, month, day := s.engine.Now().In(zone).Date()
	first := time.Date(year, month, day-len(stats.Days)+1, 12, 0, 0, 0, zone) // noon exists on every day
	byDate := map[string]*ops.Day{}
	for i := range stats.Days {
		stats.Days[i].Date = first.AddDate(0, 0, i).Format(time.DateOnly)
		byDate[stats.Days[i].Date] = &stats.Days[i]
	}
	from := task.At(first.Add(-14 * time.Hour))
	var totals []store.Total
	if q.Name == "" {
		totals, err = s.store.Totals(from)
	} else {
		var t *store.Task
		if t, err = s.store.Task(q.Name); err == nil {
			totals, err = s.store.TaskTotals(t.Key, from)
		}
	}
	for _, t := range totals {
		if d := byDate[t.At.Std().In(zone).Format(time.DateOnly)]; d != nil {
			d.Done, d.Failed, d.Stopped, d.Skipped = d.Done+t.Done, d.Failed+t.Failed, d.Stopped+t.Stopped, d.Skipped+t.Skipped
			d.Seconds, d.CostUSD, d.Tokens = d.Seconds+t.Seconds, d.CostUSD+t.USD, d.Tokens+t.Tokens
		}
	}
	return stats, err
}
