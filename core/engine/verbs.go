package engine

import (
	"cmp"
	"slices"
	"time"

	"errand/core/ops"
	"errand/core/queue"
	"errand/core/store"
	"errand/core/task"
)

func conflict(format string, args ...any) error { return task.Errorf(task.Conflict, format, args...) }

func (c *Change) permit(t *store.Task, action task.Action) error {
	return t.Permit(action, c.runs.Activity(t.Key))
}

// Run starts a task by hand, or queues it, and gives the run's id.
func (c *Change) Run(t *store.Task, r ops.RunRequest) (int64, error) {
	activity := c.runs.Activity(t.Key)
	if r.Follow {
		activity = task.Idle // it waits for the present run
	}
	if err := t.Permit(task.ActRun, activity); err != nil {
		return 0, err
	}
	waiting := c.runs.Oldest(t.Key, func(run *queue.Run) bool { return queue.IsStarted(run) && !queue.IsRunning(run) })
	run := c.newRun(t, task.ByQueue, 0)
	if waiting = cmp.Or(waiting, c.runs.Oldest(t.Key, queue.IsUnstarted)); waiting != nil {
		var err error
		if run, err = c.Tx.Run(waiting.ID); err != nil {
			return 0, err
		}
	} else {
		c.issueTicket(run, c.snapshot(t))
	}
	if !r.Queue {
		run.Trigger, run.Reason, run.Message, run.WaitUntil = task.ByHand, task.ReasonSlot, "", 0
	}
	c.saveRun(t, run)

	if t.Archived {
		t.ArchivedAt = 0
		c.skipToFuture(t)
	}
	if waiting == nil && t.Scheduled() {
		t.LastTriggeredAt = c.Now
		if t.Every != 0 {
			c.moveNext(t, c.Now.Add(t.Every.Std()))
		} else if t.At != "" {
			t.NextRunAt = 0
		}
	}
	c.saveTask(t)
	return run.ID, nil
}

// Reply answers an ended agent run with a new one in its session and folder.
func (c *Change) Reply(id int64, r ops.Reply) (int64, error) {
	earlier, t, err := c.runAndTask(id)
	if err == nil && r.Run == 0 && earlier.Rounds == 0 { // a closed gate, say, came after the run that is meant
		if id, err = c.Tx.LastWorked(t.Key); err == nil {
			id = cmp.Or(id, earlier.ID)
			earlier, err = c.Tx.Run(id)
		}
	}
	if err != nil {
		return 0, err
	}
	past, err := loadWork(c.Tx.Reader, earlier)
	if err = cmp.Or(err, t.PermitReply(&earlier.Run, earlier.IsAgent, c.runs.Activity(t.Key))); err != nil {
		return 0, err
	}
	widened := t.Spec
	grant(&widened, c.Resolve(t.Spec).Allow, r.Allow)
	asTask := task.Spec{Prompt: r.Text, Allow: widened.Allow}
	if err := asTask.ValidateFields(); err != nil {
		return 0, err
	}
	if t.Archived {
		t.ArchivedAt = 0
		c.skipToFuture(t)
	}
	if r.Always {
		if err := c.define(t, widened, false); err != nil {
			return 0, err
		}
	}
	s := c.snapshot(&store.Task{Task: task.Task{ID: t.ID, Spec: widened}})
	if past.snapshot != nil && (past.snapshot.Spec.Workdir != "" || s.Spec.Workdir != "") { // its own folder may have been renamed
		s.Folder, s.Spec.Base = past.snapshot.Folder, past.snapshot.Spec.Base
		s.Spec.Workdir, s.Spec.Worktree = past.snapshot.Spec.Workdir, past.snapshot.Spec.Worktree
	}
	s.Given.IsReply, s.Given.Reply, s.Given.Allowed = true, r.Text, r.Allow
	s.Given.Session, s.Given.SessionAgent, s.Given.Previous = earlier.SessionID, earlier.Agent, past.details.Words

	run := c.newRun(t, task.ByReply, 0)
	c.issueTicket(run, s)
	c.saveRun(t, run)
	if past.snapshot != nil && past.snapshot.Worktree != nil {
		s.Worktree = past.snapshot.Worktree.Reply(c.Home, &run.Run)
	}
	c.Tx.MarkRead(id)
	if t.Attention == id {
		t.Attention = 0
	}
	c.saveTask(t)
	return run.ID, c.saveWork(&work{run: run, snapshot: s})
}

// grant adds to a definition's rights, on top of those that it has by default.
func grant(spec *task.Spec, inherited, entries []string) {
	for _, entry := range entries {
		if entry == task.AllowNetwork {
			spec.Network = new(true)
		} else if !slices.Contains(inherited, entry) {
			inherited = append(slices.Clip(inherited), entry)
			spec.Allow = inherited
		}
	}
}

// Stop stops a task's live runs.
func (c *Change) Stop(t *store.Task) error {
	if err := c.permit(t, task.ActStop); err != nil {
		return err
	}
	return c.stopAll(slices.Clone(c.runs.Of(t.Key)))
}

// StopRunning stops every run that has a process.
func (c *Change) StopRunning() error {
	return c.stopAll(slices.DeleteFunc(slices.Collect(c.runs.Active()), func(run *queue.Run) bool { return !queue.IsRunning(run) }))
}

func (c *Change) stopAll(runs []*queue.Run) error {
	for _, run := range runs {
		if err := c.stopRun(run.ID, task.ReasonUser); err != nil {
			return err
		}
	}
	return nil
}

// Pause keeps the next time, and lets a running round go on.
func (c *Change) Pause(t *store.Task) error {
	t.Paused = true
	c.touch(t)
	return nil
}

// Resume goes on from the next future time.
func (c *Change) Resume(t *store.Task) error {
	if t.Paused {
		t.Paused, t.Failures = false, 0
		c.skipToFuture(t)
		c.touch(t)
	}
	return nil
}

// Skip passes over the next time. It is recorded as a skipped run when that time comes.
func (c *Change) Skip(t *store.Task) error {
	if err := c.permit(t, task.ActSkip); err != nil {
		return err
	}
	if !t.Active() {
		c.skipToFuture(t)
	}
	t.SkipAt = t.NextRunAt
	c.moveNext(t, t.SkipAt)
	c.touch(t)
	return nil
}

// Unskip undoes Skip.
func (c *Change) Unskip(t *store.Task) error {
	if err := c.permit(t, task.ActUnskip); err != nil {
		return err
	}
	t.NextRunAt, t.SkipAt = t.SkipAt, 0
	c.touch(t)
	return nil
}

// SetNext moves the next time of an interval or one-shot task.
func (c *Change) SetNext(t *store.Task, at task.Time) error {
	switch {
	case at <= 0:
		return task.FieldErrorf("at", "give the next time")
	case t.At != "":
		return c.Update(t, ops.TaskChange{Task: task.Patch{"at": at.Std().In(c.zone).Format(time.RFC3339Nano)}})
	}
	if err := c.permit(t, task.ActSetNext); err != nil {
		return err
	}
	t.NextRunAt, t.SkipAt = at, 0
	c.touch(t)
	return nil
}

// Archive puts a task away, and stops a run that waits.
func (c *Change) Archive(t *store.Task) error {
	if err := c.permit(t, task.ActArchive); err != nil {
		return err
	}
	t.ArchivedAt, t.Attention = c.Now, 0
	c.touch(t)
	return c.stopAll(slices.Clone(c.runs.Of(t.Key)))
}

// Restore brings a task back from the archive.
func (c *Change) Restore(t *store.Task) error {
	if err := c.permit(t, task.ActRestore); err != nil {
		return err
	}
	t.ArchivedAt = 0
	c.skipToFuture(t)
	c.touch(t)
	return nil
}

// Approve lets an assistant's task run. seen is its UpdatedAt as the user read it, or 0.
func (c *Change) Approve(t *store.Task, seen task.Time) error {
	if err := c.permit(t, task.ActApprove); err != nil {
		return err
	}
	if seen != 0 && seen != t.UpdatedAt {
		return conflict("%s has changed since you read it; look at it again", t.Name)
	}
	t.NeedsApproval = false
	c.skipToFuture(t)
	c.touch(t)
	return nil
}

// Delete removes a task that is not running, with its history. Its folder stays: that is the user's work.
func (c *Change) Delete(t *store.Task) error {
	if c.IsRunning(t.Key) {
		return conflict("%s is running; stop it first", t.Name)
	}
	for _, run := range slices.Clone(c.runs.Of(t.Key)) {
		c.runs.Put(queue.Run{ID: run.ID, Task: t.Key})
	}
	c.Tx.DeleteTask(t.Key)
	c.afterCommit(func() { c.removeCache(t); c.upkeep.Sweep() })
	return c.eachFollower(t.Name, c.reviewFollower)
}
