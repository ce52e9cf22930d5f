// Package change is one transaction of the engine: the database and the engine's memory, kept
// in step, and a list of what is to be done once it is committed. It holds no rules. Those are
// in the packages beside it, which plan on a Change and start nothing themselves.
package change

import (
	"os"
	"time"

	"errand/core/engine/work"
	"errand/core/host"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// Change is one transaction's worth of planning. Whoever plans on it refuses before writing,
// so that a refusal leaves nothing half done.
type Change struct {
	*Memory
	Tx      *store.Tx
	Home    host.Home
	Now     task.Time
	Zone    *time.Location
	Desktop bool // there is one to show notices

	Then Effects
	// Wake is when the next pass is needed. It is 0 until this change has done what is due.
	Wake task.Time
	// Skipped has the tasks that a chain has skipped in this change.
	Skipped map[int64]bool

	tasks map[int64]*store.Task // one copy of each, so that no step undoes another's
}

// WakeAt asks for a pass at a time, if that is still to come.
func (c *Change) WakeAt(at task.Time) {
	if at > c.Now && at < c.Wake {
		c.Wake = at
	}
}

// Task gets a task by name or id.
func (c *Change) Task(name string) (*store.Task, error) {
	t, err := c.Tx.Task(name)
	if err != nil {
		return nil, err
	}
	return c.Own(t), nil
}

// Own gives this change's one copy of a task that was read from Tx.
func (c *Change) Own(t *store.Task) *store.Task {
	if known := c.tasks[t.Key]; known != nil {
		return known
	}
	if c.tasks == nil {
		c.tasks = map[int64]*store.Task{}
	}
	if c.Replan != nil {
		c.Replan.Rename.Follow(&t.Spec) // it may not have been reached yet
	}
	c.tasks[t.Key] = t
	return t
}

// RunAndTask loads a run and its task.
func (c *Change) RunAndTask(id int64) (*store.Run, *store.Task, error) {
	run, err := c.Tx.Run(id)
	if err != nil {
		return nil, nil, err
	}
	if t := c.tasks[run.TaskKey]; t != nil {
		return run, t, nil
	}
	t, err := c.Task(run.Task)
	return run, t, err
}

// EachFollower visits the tasks that follow one.
func (c *Change) EachFollower(name string, visit func(*store.Task) error) error {
	names, err := c.Tx.LaterTasks(name)
	if err != nil {
		return err
	}
	for _, name := range names {
		t, err := c.Task(name)
		if err != nil {
			return err
		}
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// SaveTask stores a task's flags, times and record.
func (c *Change) SaveTask(t *store.Task) {
	t.Archived = t.ArchivedAt != 0
	c.Tx.SaveTask(t)
	if c.Saved != nil {
		c.Saved[t.ID] = true
	}
	for _, run := range c.Runs.Of(t.Key) {
		run.TaskHeld = t.Paused || t.NeedsApproval
	}
}

// Touch saves a task that the user has changed.
func (c *Change) Touch(t *store.Task) {
	t.UpdatedAt = max(c.Now, t.UpdatedAt+1) // an approval relies on it changing each time
	c.SaveTask(t)
}

// SaveRun stores a run, and gives a new one its id.
func (c *Change) SaveRun(t *store.Task, run *store.Run) {
	if run.ID != 0 {
		c.Tx.SaveRun(run)
	} else {
		run.ID = c.nextRunID()
		c.Tx.AddRun(run)
		t.LastRunID = run.ID
	}
	c.Runs.Put(run.Live(t))
}

// nextRunID passes over ids that have a folder: after a backup has been restored, those
// hold other runs' results.
func (c *Change) nextRunID() int64 {
	for {
		c.lastRun++
		if _, err := os.Lstat(c.Home.Run(c.lastRun)); err != nil {
			return c.lastRun
		}
	}
}

// Times gives the means to move a task's times.
func (c *Change) Times(t *store.Task) timetable.Plan {
	plan := timetable.Plan{Task: &t.Task, Now: c.Now}
	if t.Recurs() {
		resolved := c.Resolve(t.Spec)
		plan.Table = timetable.Of(&resolved, c.Zone)
	}
	return plan
}

// Snapshot is what a run of a definition would work from if it started now.
func (c *Change) Snapshot(id string, spec task.Spec) *work.Snapshot {
	s := &work.Snapshot{Spec: c.Resolve(spec), TaskID: id}
	s.Folder = work.Folder(c.Home, &s.Spec)
	s.DefaultAgent = spec.IsAgent() && spec.Agent == "" && c.Settings.Resolve(spec, "").Agent == ""
	return s
}

// Workdir is the folder that a definition runs in, or "" if it has one of its own.
func (c *Change) Workdir(spec task.Spec) string {
	if spec.Workdir = c.Settings.Workdir(&spec); spec.Workdir == "" {
		return ""
	}
	return work.Folder(c.Home, &spec)
}
