package store

import (
	"errand/core/store/queries"
	"errand/core/task"
)

// unreadKept bounds a command's unread successes, and apart from them its unread failures:
// it may run every second with nobody looking.
const unreadKept = 500

// Prune deletes a task's old runs now that one has ended, and says if there were any. The
// newest keep runs stay, and as many skips. What is unread stays longer, and an agent's
// work until it is read. So do the run that has just ended, which may be older than all the
// others, the success that followers are given, an agent's last piece of work, and a result that waits.
func (tx *Tx) Prune(t *Task, keep int, ended *Run) (deleted bool) {
	// prune deletes from a pile up to the newest run that is one too many, if there is one.
	prune := func(pile string, newest int64, err error) {
		if newest, err = orZero(newest, err); newest > 0 {
			var rows int64
			rows, err = tx.write.PrunePile(ctx, queries.PrunePileParams{Task: t.Key, Pile: pile, Newest: newest, Ended: ended.ID, Attention: t.Attention, Success: t.Success})
			deleted = deleted || rows > 0
		}
		tx.note(err)
	}
	pruneApart := func(pile string, keep int) {
		newest, err := tx.q.NthOfPile(ctx, queries.NthOfPileParams{Task: t.Key, Pile: pile, Keep: int64(keep)})
		prune(pile, newest, err)
	}
	newest, err := tx.q.NthUnskipped(ctx, queries.NthUnskippedParams{Task: t.Key, Keep: int64(keep)})
	prune("read", newest, err)
	switch {
	case ended.State == task.Skipped:
		pruneApart("skip", keep)
	case ended.Unread && ended.State == task.Done:
		pruneApart("success", max(keep, unreadKept))
	case ended.Unread:
		pruneApart("failure", max(keep, unreadKept))
	}
	return deleted
}
