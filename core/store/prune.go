package store

import (
	"strings"

	"errand/core/task"
)

// unreadKept bounds a command's unread successes, and apart from them its unread failures:
// it may run every second with nobody looking.
const unreadKept = 500

// pileIDs selects the ids of one pile of task ?1, from the index alone.
func pileIDs(pile string) string {
	return `SELECT id FROM runs INDEXED BY runs_pile WHERE task = ?1 AND ended_at > 0 AND pile = '` + pile + `'`
}

// pruneQuery deletes the runs of a pile that are older than the newest ?2 of the given piles.
// It reads no more than ?2 entries, however many runs are kept.
func pruneQuery(pile string, others ...string) string {
	counted := []string{pileIDs(pile)}
	for _, other := range others {
		counted = append(counted, pileIDs(other))
	}
	return `DELETE FROM runs WHERE id IN (` + pileIDs(pile) + ` AND id <= (` + strings.Join(counted, ` UNION ALL `) + ` ORDER BY id DESC LIMIT 1 OFFSET ?2))
		AND id != ?3 AND id != ?4 AND id != ?5
		AND (NOT is_agent OR rounds = 0 OR EXISTS (SELECT 1 FROM runs newer WHERE newer.task = ?1 AND newer.id > runs.id AND newer.rounds > 0))`
}

var (
	pruneSkips     = pruneQuery("skip")
	pruneRead      = pruneQuery("read", "report", "success", "failure")
	pruneSuccesses = pruneQuery("success")
	pruneFailures  = pruneQuery("failure")
)

// Prune deletes a task's old runs now that one has ended, and says if there were any. The
// newest keep results stay, and as many skips. What is unread stays longer, and an agent's
// work until it is read. So do the run that has just ended, which may be older than all the
// others, the success that followers are given, and an agent's last piece of work.
func (tx *Tx) Prune(t *Task, keep int, ended *Run) (deleted bool) {
	prune := func(query string, keep int) {
		rows, _ := tx.exec(query, t.Key, keep, ended.ID, t.Attention, t.Success)
		deleted = deleted || rows > 0
	}
	prune(pruneRead, keep)
	switch {
	case ended.State == task.Skipped:
		prune(pruneSkips, keep)
	case ended.Unread && ended.State == task.Done:
		prune(pruneSuccesses, max(keep, unreadKept))
	case ended.Unread:
		prune(pruneFailures, max(keep, unreadKept))
	}
	return deleted
}
