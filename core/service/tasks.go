package service

import (
	"context"
	"time"

	"errand/core/engine"
	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

func (s *Service) serveTasks() {
	for op, do := range map[ops.Op[ops.Name, task.Task]]tasks.Action{
		ops.TaskStop: tasks.Stop, ops.TaskPause: tasks.Pause, ops.TaskResume: tasks.Resume,
		ops.TaskSkip: tasks.Skip, ops.TaskUnskip: tasks.Unskip,
		ops.TaskArchive: tasks.Archive, ops.TaskRestore: tasks.Restore, ops.TaskUndoArchive: tasks.UndoArchive,
	} {
		handleChange(s, op, func(c *engine.Change, r ops.Name) (task.Task, error) {
			if err := refuseLanding(c, r.Name, r.Assistant && (op == ops.TaskRestore || op == ops.TaskUndoArchive)); err != nil {
				return task.Task{}, err
			}
			return s.act(c, r.Name, do)
		})
	}
	handleChange(s, ops.TaskSetNext, func(c *engine.Change, r ops.NextTime) (task.Task, error) {
		return s.act(c, r.Name, func(c *engine.Change, t *store.Task) error { return tasks.SetNext(c, t, r.At) })
	})
	handleChange(s, ops.TaskApprove, func(c *engine.Change, r ops.Approval) (task.Task, error) {
		return s.act(c, r.Name, func(c *engine.Change, t *store.Task) error { return tasks.Approve(c, t, r.UpdatedAt) })
	})
	Handle(s, ops.TaskUpdate, s.updateTask)
	Handle(s, ops.TaskCreate, s.createTask)
	handleStart(s, ops.TaskRun, runTask)
	Handle(s, ops.TaskCheck, s.checkTask)
	Handle(s, ops.TaskImport, func(_ context.Context, r ops.ImportedTask) (reply ops.ImportedReply, err error) {
		s.engine.GiveWay(weighPatch(r.Task) + time.Duration(len(r.Runs))*perRun)
		err = s.engine.Do(func(c *engine.Change) error { reply, err = tasks.Import(c, r); return err })
		return reply, err
	})
	Handle(s, ops.TaskDelete, s.deleteTask)
	Handle(s, ops.TaskBatch, s.batch)
	Handle(s, ops.TaskGet, s.getTask)
	Handle(s, ops.TaskList, s.listTasks)
	Handle(s, ops.TaskRows, s.listRows)
}

func (s *Service) act(c *engine.Change, name string, do tasks.Action) (task.Task, error) {
	t, err := c.Task(name)
	if err == nil {
		err = do(c, t)
	}
	if err != nil {
		return task.Task{}, err
	}
	return s.taskAfter(c, t)
}

// taskAfter gives a task as it will be once this change has taken effect.
func (s *Service) taskAfter(c *engine.Change, t *store.Task) (task.Task, error) {
	if err := s.engine.PlanWhatIsDue(c); err != nil {
		return task.Task{}, err
	}
	found, err := c.Tx.WithLastRuns(*t)
	if err != nil {
		return task.Task{}, err
	}
	s.engine.ViewOf(c).ExplainTask(&found[0])
	return found[0], nil
}

// runAfter is taskAfter for a step that gives a run's id.
func (s *Service) runAfter(c *engine.Change) func(int64, error) (task.Run, error) {
	return func(id int64, err error) (task.Run, error) {
		if err == nil {
			err = s.engine.PlanWhatIsDue(c)
		}
		if err != nil {
			return task.Run{}, err
		}
		run, err := c.Tx.Run(id)
		if err != nil {
			return task.Run{}, err
		}
		s.engine.ViewOf(c).Explain(&run.Run)
		return run.Run, nil
	}
}

func (s *Service) getTask(_ context.Context, r ops.Name) (detail ops.TaskDetail, err error) {
	t, err := s.store.Task(r.Name)
	if err != nil {
		return detail, err
	}
	found, err := s.store.WithLastRuns(*t)
	if err != nil {
		return detail, err
	}
	detail.Task, detail.CommandLine = found[0], t.CommandLine()
	s.engine.Look(func(v engine.View) {
		v.ExplainTask(&detail.Task)
		detail.Effective = v.Resolve(t.Spec)
	})
	detail.Folder = work.Folder(s.engine.Home, &detail.Effective)
	detail.Poll, err = s.lastPoll(t)
	return detail, err
}

func (s *Service) listTasks(_ context.Context, q ops.TaskQuery) (page ops.TaskPage, err error) {
	if page.Tasks, page.Total, err = s.store.ListTasks(q); err != nil {
		return page, err
	}
	if q.Runs > 0 {
		if page.Runs, err = s.store.NewestRuns(page.Tasks, q.Runs, q.Output); err != nil {
			return page, err
		}
	}
	s.engine.LookAtEach(len(page.Tasks), func(v engine.View, i int) {
		v.ExplainTask(&page.Tasks[i])
		runs := page.Runs[page.Tasks[i].Name]
		for i := range runs {
			v.Explain(&runs[i].Run)
		}
	})
	return page, nil
}

// Histories implements ops.Backend.
func (s *Service) Histories(ctx context.Context, q ops.TaskQuery) ([]ops.HistoryPage, error) {
	keys, err := guard(ctx, s, ops.TaskList.Name, func(context.Context) ([][]int64, error) { return s.store.KeysInPages(q) })
	pages := make([]ops.HistoryPage, len(keys))
	for i := range pages {
		pages[i] = func() ([]ops.History, error) {
			return guard(ctx, s, ops.TaskList.Name, func(context.Context) ([]ops.History, error) { return s.store.Histories(keys[i], q.Runs, q.Output) })
		}
	}
	return pages, err
}

func (s *Service) listRows(_ context.Context, q ops.TaskQuery) (ops.TaskRowPage, error) {
	rows, total, err := s.store.ListRows(q)
	if err == nil {
		err = s.store.FillZones(rows, s.zones())
	}
	page := ops.TaskRowPage{Rows: make([]ops.TaskRow, len(rows)), Total: total}
	s.engine.LookAtEach(len(rows), func(v engine.View, i int) {
		v.ExplainRow(&rows[i])
		page.Rows[i] = rows[i].TaskRow
	})
	return page, err
}
