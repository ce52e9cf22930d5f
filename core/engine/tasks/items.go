package tasks

import (
	"cmp"

	"errand/core/engine/change"
	"errand/core/engine/polls"
	"errand/core/engine/runs"
	"errand/core/item"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// Run starts a task by hand, or queues it, and gives the run's id. A task with an each line
// that is given no item is polled instead, which gives 0.
func Run(c *change.Change, t *store.Task, r ops.RunRequest) (id int64, err error) {
	switch {
	case r.Input != nil:
		it, err := item.Given(*r.Input)
		if err = cmp.Or(err, permit(c, t, task.ActInput)); err != nil {
			return 0, err
		} else if r.Queue {
			return runItem(c, t, task.ByQueue, it, true)
		}
		return runItem(c, t, task.ByHand, it, true)
	case t.Polls():
		return 0, pollNow(c, t)
	}
	if why := runs.LacksInput(&t.Spec); !why.IsZero() {
		return 0, task.Refusal(task.Invalid, why).Of("input")
	}
	return runWhole(c, t, r)
}

// runItem never has to refuse a busy task: the queue makes the run wait for its turn.
func runItem(c *change.Change, t *store.Task, trigger task.Trigger, it item.Item, typed bool) (int64, error) {
	if err := unarchive(c, t); err != nil {
		return 0, err
	}
	run := runs.EnqueueItem(c, t, trigger, it, typed)
	c.SaveTask(t)
	return run.ID, nil
}

// runAgain is Run with the item that an ended run had, if any.
func runAgain(c *change.Change, t *store.Task, ended *store.Run) (int64, error) {
	if !ended.ForItem() {
		return Run(c, t, ops.RunRequest{})
	}
	if err := t.PermitAgain(c.Runs.ActivityOn(t.Key, ended.ItemKey)); err != nil {
		return 0, err
	}
	return repeatItem(c, t, &ended.Run, task.ByHand)
}

func repeatItem(c *change.Change, t *store.Task, ended *task.Run, trigger task.Trigger) (int64, error) {
	input, err := c.Tx.Input(ended.ID)
	if err != nil {
		return 0, err
	}
	return runItem(c, t, trigger, item.Item{Key: ended.ItemKey, Text: input.Text}, input.Typed)
}

func pollNow(c *change.Change, t *store.Task) error {
	if err := permit(c, t, task.ActRun); err != nil {
		return err
	}
	if err := unarchive(c, t); err != nil {
		return err
	}
	c.Times(t).RanByHand()
	c.SaveTask(t)
	return polls.Begin(c, t)
}

// StopRun stops one live run.
func StopRun(c *change.Change, id int64) (int64, error) {
	if _, err := c.Tx.Run(id); err != nil {
		return 0, err
	} else if c.Runs.Get(id) == nil {
		return 0, task.Refuse(task.Conflict, "item.run-ended", id)
	}
	return id, runs.Stop(c, id, task.ReasonUser)
}

// firstInput gives nil for a task that is added without an item.
func firstInput(r ops.NewTask) (*item.Item, error) {
	if r.Input == nil {
		return nil, nil
	}
	it, err := item.Given(*r.Input)
	return &it, err
}
