package runs

import (
	"cmp"

	"errand/core/engine/change"
	"errand/core/item"
	"errand/core/message"
	"errand/core/store"
	"errand/core/task"
)

// EnqueueItem adds a run for one item, which no poll will start after that.
func EnqueueItem(c *change.Change, t *store.Task, trigger task.Trigger, it item.Item, typed bool) *store.Run {
	run := New(c, t, trigger, 0)
	Assign(run, it.Key, it.Title(), new(c.Resolve(t.Spec)))
	Enqueue(c, t, run)
	c.Tx.SaveInput(run.ID, store.Input{Text: it.Text, Typed: typed})
	if t.Polls() {
		c.Tx.SeeItem(t.Key, it.Key)
	}
	return run
}

// Assign makes a run that has not started one for an item. With a copy and a session of its own, it need not wait for those of other items.
func Assign(run *store.Run, key int64, title string, resolved *task.Spec) {
	run.ItemKey, run.Item, run.Title, run.Lane = key, title, title, 0
	if task.Value(resolved.Worktree) && cmp.Or(resolved.Session, "new") == "new" {
		run.Lane = 1 // until it starts
	}
}

// LacksInput says why a task's prompt cannot be run without an item, or says nothing.
func LacksInput(spec *task.Spec) message.Phrase {
	if mark := item.Needed(spec.Prompt); mark != "" {
		return message.New("item.needs-input", mark, task.JoinWords([]string{spec.Name}))
	}
	return message.Phrase{}
}
