package tasks

import (
	"errors"
	"slices"

	"errand/core/engine/change"
	"errand/core/ops"
	"errand/core/outcome"
	"errand/core/store"
	"errand/core/task"
)

// maxWaitingReplies bounds what one prompt may have to hold.
const maxWaitingReplies = 50

// steer adds a reply to a live run.
func steer(c *change.Change, t *store.Task, run *store.Run, r ops.Reply) error {
	replies, err := c.Tx.RepliesTo(run.ID)
	asTask := task.Spec{Prompt: r.Text}
	switch {
	case err != nil:
		return err
	case len(r.Allow) > 0:
		return task.Refuse(task.Conflict, "steering.rights-fixed", t.Name)
	case run.Stop != "":
		return task.Refuse(task.Conflict, "steering.stopping", t.Name)
	case len(slices.DeleteFunc(slices.Clone(replies), func(r task.Reply) bool { return !r.Waits() })) >= maxWaitingReplies:
		return task.Refuse(task.TooLarge, "steering.too-many", maxWaitingReplies)
	}
	if err := asTask.ValidateFields(); err != nil {
		return err
	}
	c.Tx.AddReply(&run.Run, run.ID, task.Reply{At: max(c.Now, run.StartedAt+1), Text: r.Text})
	if run.State == task.Running {
		c.Then.Replied = append(c.Then.Replied, run)
	}
	return nil
}

// FollowUp answers a run that has just ended with the replies that came too late for it, if there are any.
func FollowUp(c *change.Change, id int64) error {
	replies, err := c.Tx.RepliesTo(id)
	if err != nil || !slices.ContainsFunc(replies, task.Reply.Waits) {
		return err
	}
	t, past, err := answerable(c, id)
	if err == nil && slices.ContainsFunc(replies, func(r task.Reply) bool { return outcome.FollowsUp(&past.Run.Run, r) }) {
		_, err = answer(c, t, past, task.ByReply, outcome.Given{Once: past.Snapshot.Given.Once}, nil)
	}
	if _, refused := errors.AsType[*task.Error](err); refused { // it goes on, or another run waits: that one gets them
		return nil
	}
	return err
}

// Reopen makes the run in which the user takes over from an ended one, and gives its id.
func Reopen(c *change.Change, id int64) (int64, error) {
	t, past, err := answerable(c, id)
	if err != nil {
		return 0, err
	}
	return answer(c, t, past, task.ByAttach, outcome.Given{Attach: true, WasDone: past.Run.State == task.Done}, nil)
}

// SendBack has Errand itself answer an ended run.
func SendBack(c *change.Change, id int64, text string) error {
	t, past, err := answerable(c, id)
	if err == nil {
		_, err = answer(c, t, past, task.BySendBack, outcome.Given{Reply: text, ByErrand: true}, nil)
	}
	return err
}
