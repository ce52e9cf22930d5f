package engine

import (
	"context"

	"errand/core/engine/tasks"
	"errand/core/engine/work"
	"errand/core/landing"
	"errand/core/queue"
	"errand/core/runner"
	"errand/core/task"
	"errand/core/workcopy/git"
)

// results is the engine as landing sees it.
type results struct{ e *Engine }

func (r results) Env(ctx context.Context) ([]string, bool) { return r.e.Env(ctx) }

func (r results) Notify(notice task.Notice) { _ = r.e.Notify(notice) } // a failure shows in the status

func (r results) Source(id int64) (*landing.Source, error) {
	e := r.e
	run, err := e.Store.Run(id)
	if err != nil {
		return nil, unlessGone(err)
	}
	t, err := e.Store.Task(run.Task)
	if err != nil {
		return nil, unlessGone(err)
	}
	w, _ := work.Load(e.Store.Reader, run) // one that cannot be read must not hide the others
	if w == nil || w.Snapshot == nil || w.Snapshot.Worktree == nil {
		return nil, nil
	}
	job := w.Job(e.Home, e.Settings(), e.Zone())
	// The user may since have corrected the check, or taken back their leave to land.
	now := e.Settings().Resolve(t.Spec, job.Spec.Agent)
	if now.Land != job.Spec.Land || t.NeedsApproval || w.Progress.Takeover.Ever { // they may have left it half done
		job.Spec.Land = task.LandReview
	}
	ranCheck := job.Spec.Check
	if now.Workdir == job.Spec.Workdir && task.Value(now.Worktree) && !t.NeedsApproval {
		job.Spec.Check, job.Spec.Setup = now.Check, now.Setup
	}
	return &landing.Source{
		Run: run.Run, Words: w.Details.Words, Round: runner.Round{Job: job, Run: run.Run, Copy: w.Snapshot.Worktree}, CheckIsNew: job.Spec.Check != ranCheck,
	}, nil
}

func (r results) Answered() (map[int64]bool, error) {
	answered := map[int64]bool{}
	err := r.e.eachLive(func(run *queue.Run) bool { return run.Trigger.Answers() }, func(s *work.Snapshot) error {
		if s.Worktree != nil {
			answered[s.Worktree.Answers] = true
		}
		return nil
	})
	return answered, err
}

func (r results) SendBack(run int64, text string) error {
	return r.e.Do(func(c *Change) error { return tasks.SendBack(c, run, text) })
}

func (r results) Idle(checkout string) error { return r.e.idleIn(checkout, true) }

// Idle fails while a run works in a checkout, or waits there for its next round.
func (e *Engine) Idle(checkout string) error { return e.idleIn(checkout, false) }

func (e *Engine) idleIn(checkout string, agentsOnly bool) error {
	return e.eachLive(queue.IsStarted, func(s *work.Snapshot) error {
		if task.Value(s.Spec.Worktree) || agentsOnly && (!s.Spec.IsAgent() || s.Spec.Access == task.ReadOnly) {
			return nil
		} else if root, _ := git.Root(s.Folder); root == checkout {
			return task.Refuse(task.Conflict, "request.checkout-in-use", s.Spec.Name, checkout)
		}
		return nil
	})
}

// eachLive visits the snapshots of some of the live runs, away from the lock.
func (e *Engine) eachLive(wanted func(*queue.Run) bool, visit func(*work.Snapshot) error) error {
	var ids []int64
	err := e.Store.EachLiveRun(func(run queue.Run) {
		if wanted(&run) {
			ids = append(ids, run.ID)
		}
	})
	for _, id := range ids {
		details, err := e.Store.Details(id)
		if err != nil {
			return err
		}
		if s, _ := work.ReadSnapshot(&details); s != nil { // an unreadable run is about to fail
			if err := visit(s); err != nil {
				return err
			}
		}
	}
	return err
}
