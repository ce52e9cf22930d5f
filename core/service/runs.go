package service

import (
	"context"
	"strings"
	"time"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/ops"
	"errand/core/report"
	"errand/core/store"
	"errand/core/task"
)

func (s *Service) serveRuns() {
	Handle(s, ops.RunList, s.listRuns)
	Handle(s, ops.RunGet, s.getRun)
	Handle(s, ops.RunWait, s.waitForRun)
	Handle(s, ops.RunDiff, s.diffRun)
	Handle(s, ops.QueueList, s.listQueue)
	handleChange(s, ops.RunReply, func(c *engine.Change, r ops.Reply) (task.Run, error) {
		if strings.TrimSpace(r.Text) == "" && len(r.Allow) == 0 {
			return task.Run{}, task.RefuseField("text", "request.empty-reply")
		}
		id, err := findRun(c.Tx.Reader, r.RunRef)
		if err != nil {
			return task.Run{}, err
		}
		run, err := s.runAfter(c)(tasks.Reply(c, id, r))
		run.Joined = run.ID == id
		return run, err
	})
	Handle(s, ops.RunAttach, func(ctx context.Context, ref ops.RunRef) (ops.Session, error) {
		id, err := findRun(s.store.Reader, ref)
		if err != nil {
			return ops.Session{}, err
		}
		return s.engine.Attach(ctx, id, ref.Run == 0)
	})
	handleStart(s, ops.RunRetry, retryRun)
	Handle(s, ops.RunMarkRead, s.markRead)
}

// currentRun gives 0 for a task that has not run yet.
func currentRun(r *store.Reader, ref ops.RunRef) (int64, error) {
	if ref.Name == "" && ref.Run == 0 {
		return 0, task.RefuseField("name", "request.no-run-named")
	} else if ref.Name == "" {
		return ref.Run, nil
	}
	t, err := r.Task(ref.Name)
	if err != nil {
		return 0, err
	} else if ref.Run == 0 {
		return r.CurrentRun(t.Key)
	}
	run, err := r.Run(ref.Run)
	if err == nil && run.TaskKey != t.Key {
		err = task.Refuse(task.NotFound, "request.run-of-another", ref.Run, t.Name)
	}
	return ref.Run, err
}

func findRun(r *store.Reader, ref ops.RunRef) (int64, error) {
	id, err := currentRun(r, ref)
	if err == nil && id == 0 {
		err = task.Refuse(task.NotFound, "request.not-run-yet", ref.Name)
	}
	return id, err
}

func (s *Service) explain(lists ...[]task.Run) {
	for _, runs := range lists {
		s.engine.LookAtEach(len(runs), func(v engine.View, i int) { v.Explain(&runs[i]) })
	}
}

// offer is explain for one run, with its actions. Those need its task, which is why lists go without.
func (s *Service) offer(run *task.Run, undoable bool) error {
	t, err := s.store.FindTask(run.Task)
	s.engine.Look(func(v engine.View) {
		if v.Explain(run); t != nil {
			run.Actions = t.OffersFor(run, v.ActivityBeside(run), undoable)
		}
	})
	return err
}

func (s *Service) listRuns(_ context.Context, q ops.RunQuery) (page ops.RunPage, err error) {
	by, err := s.runFilter(q)
	if err != nil {
		return page, err
	}
	page.Runs, page.Total, err = s.store.ListRuns(by, q.Page)
	s.explain(page.Runs)
	return page, err
}

func (s *Service) getRun(ctx context.Context, ref ops.RunRef) (detail ops.RunDetail, err error) {
	id, err := findRun(s.store.Reader, ref)
	if err != nil {
		return detail, err
	}
	if detail, err = s.engine.Detail(ctx, id); err != nil {
		return detail, err
	}
	if err := s.offer(&detail.Run, task.Value(detail.Checkpoint).Undoable || task.Value(detail.Fate).Undoable); err != nil {
		return detail, err
	}
	detail.ReportPhrase = report.Page(&detail)
	detail.Report = detail.ReportPhrase.String()
	detail.Deliveries, err = s.store.Deliveries(id)
	for i := range detail.Deliveries {
		if d := &detail.Deliveries[i]; strings.HasPrefix(d.URL, store.ToChannel) {
			d.Channel, d.URL = d.URL[len(store.ToChannel):], ""
		}
	}
	return detail, err
}

func (s *Service) waitForRun(ctx context.Context, ref ops.RunRef) (task.Run, error) {
	var id int64
	err := s.until(ctx, func() (live bool, err error) {
		if id == 0 {
			if id, err = currentRun(s.store.Reader, ref); id == 0 {
				return false, err
			}
		}
		s.engine.Look(func(v engine.View) { live = v.IsLive(id) })
		return !live, err
	})
	if err != nil {
		return task.Run{}, err
	}
	run, err := s.store.Run(id)
	if err != nil {
		return task.Run{}, err
	}
	run.ShownReason = run.Verdict()
	return run.Run, nil
}

func (s *Service) diffRun(ctx context.Context, ref ops.RunRef) (diff ops.Diff, err error) {
	id, err := findRun(s.store.Reader, ref)
	if err != nil {
		return diff, err
	}
	return s.engine.Diff(ctx, id)
}

func (s *Service) listQueue(_ context.Context, page ops.Page) (queue ops.Queue, err error) {
	var live int
	s.engine.Look(func(v engine.View) { live = v.Live() })
	s.engine.GiveWay(time.Duration(live) * perWaiting)
	s.engine.Look(func(v engine.View) { queue = v.Queue(page) })
	ids := make([]int64, len(queue.Waiting))
	for i := range queue.Waiting {
		ids[i] = queue.Waiting[i].Run.ID
	}
	runs, err := s.store.RunsByID(ids)
	still := queue.Waiting[:0]
	s.engine.LookAtEach(len(queue.Waiting), func(v engine.View, i int) {
		waiting := queue.Waiting[i]
		if run := runs[waiting.Run.ID]; run != nil && run.State == task.Pending {
			v.Explain(run)
			waiting.Run = *run
			still = append(still, waiting)
		}
	})
	queue.Waiting = still
	return queue, err
}
