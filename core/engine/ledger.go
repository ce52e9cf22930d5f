package engine

import (
	"context"

	"errand/core/engine/work"
	"errand/core/message"
	"errand/core/queue"
	"errand/core/task"
	"errand/core/workcopy"
)

// ledger is the engine as its runner sees it.
type ledger struct{ e *Engine }

func (l ledger) Env(ctx context.Context) ([]string, bool) { return l.e.Env(ctx) }

func (l ledger) Standing(id int64) (live bool, stop task.Reason) {
	l.e.mu.Lock()
	defer l.e.mu.Unlock()
	if run := l.e.memory.Runs.Get(id); run != nil {
		return true, run.Stop
	}
	return false, ""
}

func (l ledger) HasStarted(name string) bool {
	t, err := l.e.Store.FindTask(work.CacheOwner(name))
	l.e.mu.Lock()
	defer l.e.mu.Unlock()
	return err != nil || t != nil && l.e.memory.Runs.Oldest(t.Key, queue.IsStarted) != nil
}

func (l ledger) Copy(id int64) (*workcopy.Copy, error) {
	run, err := l.e.Store.Run(id)
	if err != nil {
		return nil, unlessGone(err)
	}
	w, err := work.Load(l.e.Store.Reader, run)
	if err != nil || w.Snapshot == nil {
		return nil, err
	}
	return w.Snapshot.Worktree, nil
}

func (l ledger) SaveCopy(id int64, made workcopy.Copy) error {
	return l.e.Do(func(c *Change) error {
		run, err := c.Tx.Run(id)
		if err != nil {
			return unlessGone(err)
		}
		w, err := work.Load(c.Tx.Reader, run)
		if err != nil || w.Snapshot == nil || w.Snapshot.TaskID != made.TaskID { // a restored backup has other runs under the same ids
			return err
		}
		w.Snapshot.Worktree = &made
		return w.Save(c.Tx)
	})
}

func (l ledger) Replies(id int64) ([]task.Reply, error) { return l.e.Store.RepliesTo(id) }

func (l ledger) Say(id int64, says message.Phrase) {
	_ = l.e.Do(func(c *Change) error { // it is only news of progress
		run, t, err := c.RunAndTask(id)
		if err == nil && run.State == task.Running && run.Message != says.String() {
			run.SetMessage(says)
			c.SaveRun(t, run)
		}
		return err
	})
}

func unlessGone(err error) error {
	if task.HasCode(err, task.NotFound) {
		return nil
	}
	return err
}
