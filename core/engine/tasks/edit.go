package tasks

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"errand/core/engine/change"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
	"errand/core/timetable"
)

// Create adds a task, or replaces the one of that name if the request says so.
func Create(c *change.Change, r ops.NewTask) (*store.Task, error) {
	spec, err := runnable(c, task.Spec{}, r.Task)
	if err == nil && r.FileName != "" {
		err = nameFromFile(c, &spec, r.FileName)
	}
	if err != nil {
		return nil, err
	}
	input, err := firstInput(r)
	if err != nil {
		return nil, err
	}
	var t *store.Task
	if spec.Name == "" {
		spec.Name, err = c.Tx.FreeName(task.Slug(spec.Heading()))
		// It has no name to follow itself by, but others may still follow a deleted task of this one.
		err = cmp.Or(err, checkAfter(c, &spec, ""), checkAfter(c, &spec, spec.Name))
	} else if err = checkAfter(c, &spec, spec.Name); err == nil {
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
		t = c.Own(t)
		spec.Name = t.Name
	}
	if t.Archived || t.NeedsApproval {
		t.ArchivedAt, t.NeedsApproval = 0, false
		c.Times(t).Rejoin()
	}
	t.Paused = t.Paused || r.Paused
	if err := save(c, t, spec, r.Assistant); err != nil {
		return nil, err
	}
	if input != nil {
		_, err = runItem(c, t, task.ByQueue, *input, true)
		return t, err
	}
	return t, join(c, t)
}

// Update changes some fields.
func Update(c *change.Change, t *store.Task, r ops.TaskChange) error {
	if r.IfIdle && c.IsRunning(t.Key) {
		return task.Refuse(task.Conflict, "define.not-idle", t.Name)
	}
	if r.IfUpdatedAt != 0 && r.IfUpdatedAt != t.UpdatedAt {
		return task.Refusal(task.Conflict, message.New("define.changed-since", t.Name)).Of("ifUpdatedAt")
	}
	patch, err := r.Over(t.Spec, r.Task)
	if err != nil {
		return err
	}
	spec, err := Check(c, t.Spec, patch)
	if err != nil {
		return err
	}
	if spec.Name != t.Name {
		if err := rename(c, t, &spec); err != nil {
			return err
		}
	}
	if t.Archived && spec.Scheduled() && timetable.Instant(&spec) != timetable.Instant(&t.Spec) {
		t.ArchivedAt = 0 // a one-shot that is given a new time or a schedule is meant to run
	}
	if err := save(c, t, spec, r.Assistant); err != nil {
		return err
	}
	switch {
	case r.Paused == nil:
		return nil
	case *r.Paused:
		return Pause(c, t)
	}
	return Resume(c, t)
}

// onItsWay is how old "now" may be when it arrives.
const onItsWay = 5 * time.Second

// SetNext moves the next time of an interval or one-shot task.
func SetNext(c *change.Change, t *store.Task, at task.Time) error {
	if at <= 0 {
		return task.RefuseField("at", "define.no-next-time")
	}
	if err := permit(c, t, task.ActSetNext); err != nil {
		return err
	}
	if c.Now.Sub(at) > onItsWay {
		return task.RefuseField("at", "action.time-passed")
	}
	if t.TriggerKind() == task.OnAt {
		return Update(c, t, ops.TaskChange{Task: task.Patch{"at": at.Std().In(c.Zone).Format(time.RFC3339Nano)}})
	}
	t.NextRunAt, t.SkipAt = at, 0
	c.Touch(t)
	return nil
}
