package store

import (
	"database/sql/driver"
	"sync"

	"modernc.org/sqlite"

	"errand/core/task"
)

// registerFold lets queries call fold. The schema never does, so that other programs can use the file.
var registerFold = sync.OnceFunc(func() {
	sqlite.MustRegisterDeterministicScalarFunction("fold", 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		text, _ := args[0].(string)
		return task.FoldName(text), nil
	})
})

// keyOf is the key of the task that an expression names, or NULL. The closer spelling
// wins, which keeps both reachable where an old database has two tasks of one name.
func keyOf(name string) string {
	return `coalesce((SELECT key FROM tasks WHERE name = ` + name + `), (SELECT min(key) FROM tasks WHERE folded = fold(` + name + `)))`
}
