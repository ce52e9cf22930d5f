package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"errand/core/goal"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/schedule"
	"errand/core/settings"
	"errand/core/store"
	"errand/core/task"
)

// Check applies a patch to a definition, validates the result and gives it ready to
// store. What needs the disk is left to Inspect.
func (c *Change) Check(old task.Spec, patch task.Patch) (task.Spec, error) {
	return c.checked(old, patch, "")
}

func (c *Change) checked(old task.Spec, patch task.Patch, fileName string) (task.Spec, error) {
	spec, err := c.patched(old, patch)
	if err == nil {
		err = cmp.Or(checkAgainst(c.Settings(), spec, c.defaultAgent()), checkCopyFields(c.Settings(), spec))
	}
	if err == nil && fileName != "" {
		err = c.nameFromFile(&spec, fileName)
	}
	if err == nil && !slices.Equal(spec.After, old.After) {
		err = c.checkAfter(&spec, cmp.Or(old.Name, spec.Name))
	}
	return spec, err
}

// checkCopyFields refuses what would silently do nothing. Inherited values are passed over instead.
func checkCopyFields(s *settings.Settings, spec task.Spec) error {
	if spec.Base+spec.Setup == "" || task.Value(s.Resolve(spec, "").Worktree) {
		return nil
	}
	field := "setup"
	if spec.Base != "" {
		field = "base"
	}
	return task.FieldErrorf(field, "it applies to a private copy only; switch worktree on, or unset %s", field)
}

// patched checks what needs neither the settings nor the disk.
func (c *Change) patched(spec task.Spec, patch task.Patch) (task.Spec, error) {
	name := spec.Name
	if err := spec.Apply(patch); err != nil {
		return spec, err
	}
	spec.Name = cmp.Or(spec.Name, name)
	if err := spec.Validate(); err != nil || spec.At == "" {
		return spec, err
	}
	resolved := c.Resolve(spec)
	at, err := schedule.ParseTime(spec.At, c.Now.Std().In(ZoneOf(&resolved, c.zone)))
	if err != nil {
		return spec, task.FieldErrorf("at", "%v", err)
	}
	spec.At = at.Format(time.RFC3339Nano)
	return spec, nil
}

// checkAgainst refuses a definition that cannot run under the given settings.
func checkAgainst(s *settings.Settings, spec task.Spec, found string) error {
	if err := s.CheckNames(spec); err != nil {
		return err
	}
	return goal.Validate(s.Resolve(spec, found), s)
}

// Create adds a task, or replaces the one of that name if the request says so.
func (c *Change) Create(r ops.NewTask) (*store.Task, error) {
	spec, err := c.checked(task.Spec{}, r.Task, r.FileName)
	if err != nil {
		return nil, err
	}
	var t *store.Task
	if spec.Name == "" {
		if spec.Name, err = c.Tx.FreeName(task.Slug(spec.Heading())); err == nil {
			err = c.checkAfter(&spec, spec.Name) // others may still follow a deleted task of that name
		}
	} else {
		t, err = c.Tx.FindTask(spec.Name)
	}
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		t = &store.Task{Task: task.Task{ID: uuid.NewString(), CreatedAt: c.Now}}
	case !r.Replace:
		return nil, nameTaken(t.Name)
	default:
		t = c.own(t)
		spec.Name = t.Name
	}
	if t.Archived || t.NeedsApproval {
		t.ArchivedAt, t.NeedsApproval = 0, false
		c.skipToFuture(t)
	}
	t.Paused = t.Paused || r.Paused
	if err := c.define(t, spec, r.Assistant); err != nil {
		return nil, err
	}
	return t, c.join(t)
}

// Update changes some fields.
func (c *Change) Update(t *store.Task, r ops.TaskChange) error {
	if r.IfIdle && c.IsRunning(t.Key) {
		return conflict("%s is running; wait for it, or stop it", t.Name)
	}
	if r.IfUpdatedAt != 0 && r.IfUpdatedAt != t.UpdatedAt {
		return &task.Error{Code: task.Conflict, Field: "ifUpdatedAt", Message: t.Name + " has changed since it was read; read it again"}
	}
	patch, err := r.Over(t.Spec, r.Task)
	if err != nil {
		return err
	}
	spec, err := c.Check(t.Spec, patch)
	if err != nil {
		return err
	}
	if spec.Name != t.Name {
		if err := c.rename(t, &spec); err != nil {
			return err
		}
	}
	if t.Archived && spec.Scheduled() && !sameInstant(spec.At, t.At) {
		t.ArchivedAt = 0 // a one-shot that is given a new time or a schedule is meant to run
	}
	if err := c.define(t, spec, r.Assistant); err != nil {
		return err
	}
	switch {
	case r.Paused == nil:
		return nil
	case *r.Paused:
		return c.Pause(t)
	}
	return c.Resume(t)
}

func sameInstant(a, b string) bool {
	first, _ := time.Parse(time.RFC3339, a)
	second, _ := time.Parse(time.RFC3339, b)
	return first.Equal(second)
}

// define stores a checked definition, and brings the task's times and waiting run in line.
func (c *Change) define(t *store.Task, spec task.Spec, byAssistant bool) error {
	old := t.Spec
	t.Spec = spec
	c.Tx.SaveDefinition(t)
	c.tasks[t.Key] = t
	if len(old.After)+len(spec.After) > 0 {
		c.Tx.SaveFollows(t, t.Scheduled() && t.LastRunID == 0)
	}
	if spec.Cron != old.Cron || spec.Every != old.Every || !sameInstant(spec.At, old.At) {
		c.firstTime(t)
	} else {
		c.replanCron(t) // its zone may have changed
	}
	if byAssistant {
		why := c.Settings().NeedsApproval(spec)
		if t.NeedsApproval = why != ""; t.NeedsApproval {
			c.Notify(task.Notice{Kind: "approval", Task: t.Name, Title: t.Heading(), Message: "An assistant wants to run this, and " + why + "."})
		}
	}
	c.touch(t)
	if err := c.redirect(t, &old); err != nil {
		return err
	}
	if err := c.reissueTickets(t); err != nil {
		return err
	}
	return c.reviewFollower(t)
}

// redirect deals with a run that has not started, and whose task has been changed under it.
func (c *Change) redirect(t *store.Task, old *task.Spec) error {
	waiting := c.runs.Oldest(t.Key, queue.IsUnstarted)
	if waiting == nil {
		return nil
	}
	run, err := c.Tx.Run(waiting.ID)
	switch {
	case err != nil:
		return err
	case queue.ByHand(waiting) && t.NeedsApproval: // the user asked for the task as it was
		run.Trigger = task.ByQueue
	case queue.FromQueue(waiting) && t.Scheduled() && !old.Scheduled(): // it should not run from the queue too
		return c.end(t, run, task.Skipped, task.ReasonUser, "You gave the task a schedule before this run started.")
	case queue.FromQueue(waiting) && !t.Scheduled() && len(t.After) > 0 && !slices.Equal(t.After, old.After):
		run.Trigger, run.Reason = task.ByAfter, task.ReasonAfter
	default:
		return nil
	}
	c.saveRun(t, run)
	return nil
}

// join puts a task without a schedule in the queue, unless it waits there already.
func (c *Change) join(t *store.Task) error {
	switch {
	case t.Scheduled() || c.runs.Oldest(t.Key, queue.IsUnstarted) != nil:
		return nil
	case len(t.After) > 0:
		return c.awaitEarlier(t)
	}
	c.enqueue(t, c.newRun(t, task.ByQueue, 0))
	return nil
}
