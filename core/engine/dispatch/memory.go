package dispatch

import (
	"slices"
	"strings"

	"errand/core/engine/change"
	"errand/core/outcome"
	"errand/core/store"
	"errand/core/task"
)

// rememberedReply is how many characters of each earlier reply a recurring task is told.
const rememberedReply = 600

// remember gives a recurring task's run its last report, the run that made it, any that has worked
// since, and what the user has written to the task.
func remember(c *change.Change, t *store.Task, run *store.Run, given *outcome.Given) error {
	replies, err := c.Tx.RepliesBefore(t.Key, run.ID)
	for _, reply := range replies {
		reply.Text = task.Shorten(reply.Text, rememberedReply)
		given.PastReplies = append(slices.DeleteFunc(given.PastReplies, func(old task.Reply) bool { return old.Text == reply.Text }), reply)
	}
	if err != nil || run.ForItem() { // the previous report is about another item
		return err
	}
	reported, words, err := c.Tx.LastWords(t.Key)
	if err != nil {
		return err
	}
	worked, err := c.Tx.LastWorked(t.Key)
	if err != nil {
		return err
	}
	given.Previous = words
	for _, id := range slices.Compact([]int64{reported, worked}) {
		if id == 0 {
			continue
		}
		past, err := c.Tx.Run(id)
		if err != nil {
			return err
		}
		ended := strings.TrimSuffix(string(past.State)+": "+string(past.Reason), ": ")
		given.Past = append(given.Past, outcome.PastRun{ID: id, At: past.StartedAt, Ended: ended})
	}
	return nil
}
