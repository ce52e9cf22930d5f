package service

import (
	"context"
	"errors"

	"errand/core/engine"
	"errand/core/engine/signin"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/power"
	"errand/core/task"
)

const (
	todayLimit  = 50
	recentLimit = 8
)

func (s *Service) serveOverview() {
	Handle(s, ops.AppToday, s.today)
	Handle(s, ops.AppDigest, s.digest)
	handleChange(s, ops.AgentResume, signin.Resume)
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
