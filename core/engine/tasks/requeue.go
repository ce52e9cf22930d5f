package tasks

import (
	"errand/core/engine/change"
	"errand/core/engine/runs"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Requeue queues again what a run failed to do through no fault of its task's. It gives 0 if
// that has been seen to since, or the user has put the task aside.
func Requeue(c *change.Change, t *store.Task, failed *store.Run) (id int64, err error) {
	switch {
	case t.Paused || t.NeedsApproval || t.Archived && !t.Spent() || c.Runs.ActivityOn(t.Key, failed.ItemKey) != task.Idle:
		return 0, nil
	case failed.ForItem():
		id, err = repeatItem(c, t, &failed.Run, task.ByQueue)
	case t.Success != 0 || t.Polls() || !runs.LacksInput(&t.Spec).IsZero():
		return 0, nil
	default:
		id, err = runWhole(c, t, ops.RunRequest{Queue: true, Follow: true})
	}
	if err == nil {
		noteDealtWith(c, t, failed.ID)
	} else if task.HasCode(err, task.Conflict) { // another task has its name by now
		return 0, nil
	}
	return id, err
}
