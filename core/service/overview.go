package service

import (
	"context"
	"errors"
	"time"

	"errand/core/engine"
	"errand/core/engine/signin"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/power"
	"errand/core/store"
	"errand/core/task"
)

const (
	todayLimit  = 50
	recentLimit = 8
	keyDigest   = "digest"
)

func (s *Service) serveOverview() {
	Handle(s, ops.AppToday, s.today)
	Handle(s, ops.AppDigest, s.digest)
	handleChange(s, ops.AgentResume, signin.Resume)
	s.serveHistory()
}

// Status gives all but what the process knows of itself.
func (s *Service) Status() (ops.Status, error) {
	status := ops.Status{
		Version: host.Version, Home: string(s.engine.Home), Inbox: s.engine.Home.Inbox(s.engine.Settings().Inbox), Timezone: s.engine.Zone().String(),
	}
	status.Revision, _ = s.engine.Changed.Watch()
	if err := s.lookAhead(&status); err != nil {
		return status, err
	}
	var err error
	status.Results, err = s.store.CountResults()
	return status, errors.Join(err, s.store.Counts(&status))
}

// lookAhead fills in the engine's part. It reads the due tasks only if they could be held back.
func (s *Service) lookAhead(status *ops.Status) error {
	now, needsDue := task.At(s.engine.Now()), false
	until := power.TonightEnds(now, s.engine.Settings())
	status.Slept = s.engine.Slept(now.Add(-ops.SleptShownFor), now)
	unapproved, err := s.store.FirstUnapproved(until)
	s.engine.Look(func(v engine.View) {
		v.Status(status)
		status.Tonight, needsDue = v.Outlook(nil, unapproved), v.MayHoldDueTasks()
	})
	if err != nil || !needsDue {
		return err
	}
	due, err := s.store.AgentTasksDue(until, todayLimit)
	s.engine.Look(func(v engine.View) { status.Tonight = v.Outlook(due, unapproved) })
	return err
}

func (s *Service) today(context.Context, ops.None) (today ops.Today, err error) {
	s.engine.Results.Glance()
	var running []int64
	s.engine.Look(func(v engine.View) { running = v.Today(&today) })
	running = running[:min(len(running), todayLimit)]
	var errs [9]error
	var byID map[int64]*task.Run
	today.Approvals, _, errs[0] = s.store.ListTasks(ops.TaskQuery{Filter: "approval", Limit: todayLimit})
	today.Paused, _, errs[8] = s.store.ListTasks(ops.TaskQuery{Filter: "paused-itself", Limit: todayLimit})
	today.Failures, errs[1] = s.store.Failures(todayLimit)
	today.Unread, errs[2] = s.store.OtherUnread(todayLimit)
	today.Recent, errs[3] = s.store.RecentRuns(recentLimit)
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
		for i := range today.Paused {
			v.ExplainTask(&today.Paused[i])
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
	digest.Slept = s.engine.Slept(digest.Since, now)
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
