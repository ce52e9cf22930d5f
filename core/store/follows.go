package store

import "unicode/utf8"

// Earlier is a task that another follows. Key is 0 if it has been deleted.
type Earlier struct {
	Name string
	Key  int64
	// Fresh is its successful run that the later task has not used yet, or 0.
	Fresh int64
}

// EarlierTasks gives the tasks that one follows.
func (r *Reader) EarlierTasks(key int64) ([]Earlier, error) {
	return all(r, `SELECT earlier, coalesce(key, 0), coalesce(nullif(success, seen), 0)
		FROM follows LEFT JOIN tasks ON name = earlier WHERE task = ?`, []any{key},
		func(e *Earlier) []any { return []any{&e.Name, &e.Key, &e.Fresh} })
}

// LaterTasks names the tasks that follow one.
func (r *Reader) LaterTasks(name string) ([]string, error) {
	return column[string](r, `SELECT name FROM follows JOIN tasks ON key = task WHERE earlier = ?`, name)
}

// SaveFollows stores a task's after field. On a new link, a success from before counts
// only if countPast is set.
func (tx *Tx) SaveFollows(t *Task, countPast bool) {
	names, named := tx.json(t.After), `tasks earlier ON earlier.key = `+keyOf("value")
	tx.exec(`DELETE FROM follows WHERE task = ? AND earlier NOT IN (SELECT coalesce(earlier.name, value) FROM json_each(?) LEFT JOIN `+named+` WHERE value NOT NULL)`, t.Key, names)
	tx.exec(`INSERT OR IGNORE INTO follows SELECT ?, earlier.name, iif(?, 0, earlier.success) FROM json_each(?) CROSS JOIN `+named, t.Key, countPast, names)
}

// adoptFollowers gives a task those that followed a deleted one of its name, in whatever spelling.
// Links are matched without regard to ASCII case anyway.
func (tx *Tx) adoptFollowers(name string) {
	if utf8.RuneCountInString(name) < len(name) {
		tx.exec(`UPDATE OR REPLACE follows SET earlier = ?1 WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE name = earlier) AND fold(earlier) = fold(?1)`, name)
	}
}

// UseSuccesses marks the earlier tasks' present successes as used.
func (tx *Tx) UseSuccesses(key int64) {
	tx.exec(`UPDATE follows SET seen = coalesce((SELECT success FROM tasks WHERE name = earlier), 0) WHERE task = ?`, key)
}

// RenameEarlier keeps the links to a task whose name changes.
func (tx *Tx) RenameEarlier(old, name string) {
	tx.exec(`UPDATE OR REPLACE follows SET earlier = ? WHERE earlier = ?`, name, old)
}
