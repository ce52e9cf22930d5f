// Package first runs package front before the program's other packages are set up, which takes
// longer than a whole command does in the app. Go sets packages up in the order of their paths,
// each as soon as its imports are, so neither package may import more than the linter allows.
package first

import (
	"os"

	"errand/core/front"
)

func init() { //nolint:gochecknoinits // main would be too late
	if status, done := front.Try(os.Args[1:]); done {
		os.Exit(status)
	}
}
