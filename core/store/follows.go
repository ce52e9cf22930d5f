package store

import (
	"cmp"

	"errand/core/store/queries"
)

// Earlier is a task that another follows. Key is 0 if it has been deleted.
type Earlier struct {
	Name string
	Key  int64
	// Fresh is its successful run that the later task has not used yet, or 0.
	Fresh int64
	// Approved is its run whose code the user has let the later task run with more rights.
	Approved int64
}

// EarlierTasks gives the tasks that one follows.
func (r *Reader) EarlierTasks(key int64) ([]Earlier, error) {
	rows, err := r.q.EarlierTasks(ctx, key)
	return convert(rows, func(row *queries.EarlierTasksRow) Earlier { return Earlier(*row) }), err
}

// LaterTasks names the tasks that follow one.
func (r *Reader) LaterTasks(name string) ([]string, error) {
	return r.q.LaterTasks(ctx, name)
}

// SaveFollows stores a task's after field. On a new link, a success from before counts
// only if countPast is set.
func (tx *Tx) SaveFollows(t *Task, countPast bool) {
	var kept []string
	for _, name := range t.After {
		earlier, err := orZero(tx.q.TaskNamed(ctx, name))
		tx.note(err)
		kept = append(kept, cmp.Or(earlier.Name, name))
		if earlier.Key == 0 {
			continue
		}
		link := queries.AddLinkParams{Task: t.Key, Earlier: earlier.Name}
		if !countPast {
			link.Seen = earlier.Success
		}
		tx.note(tx.write.AddLink(ctx, link))
	}
	tx.note(tx.write.DropOtherLinks(ctx, queries.DropOtherLinksParams{Task: t.Key, Kept: array(kept)}))
}

// adoptFollowers gives a task those that followed a deleted one of its name, in whatever spelling.
// Links are matched without regard to ASCII case anyway.
func (tx *Tx) adoptFollowers(name string) {
	if !isASCII(name) {
		tx.note(tx.write.AdoptFollowers(ctx, name))
	}
}

// UseSuccesses marks the earlier tasks' present successes as used.
func (tx *Tx) UseSuccesses(key int64) {
	tx.note(tx.write.UseSuccesses(ctx, key))
}

// CarryUse has those that have used one of a task's successes count a later one as used too.
func (tx *Tx) CarryUse(earlier string, used, later int64) {
	tx.note(tx.write.CarryUse(ctx, queries.CarryUseParams{Earlier: earlier, Used: used, Later: later}))
}

// RenameEarlier keeps the links to a task whose name changes.
func (tx *Tx) RenameEarlier(old, name string) {
	tx.note(tx.write.RenameEarlier(ctx, queries.RenameEarlierParams{OldName: old, Name: name}))
}

// ApproveLeaders lets a task start from the present results of those that it follows.
func (tx *Tx) ApproveLeaders(key int64) { tx.note(tx.write.ApproveLeaders(ctx, key)) }
