package store

import (
	"database/sql/driver"
	"sync"
	"unicode/utf8"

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

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
