// Package reach looks at the user's folders without hanging on them. A call on a dead
// network mount may never return, and nothing can interrupt it.
package reach

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"errand/core/message"
)

// Limit is how long a look may take.
const Limit = 5 * time.Second

// ErrHung is in the error of a look that was given up.
var ErrHung = message.Error("reach.no-answer", Limit)

// overdue has, for each place, the channel of a look that was given up and is still out.
var overdue sync.Map

// Look gives what look finds out about a place, or ErrHung. The look itself goes on, so it
// must share no variable with its caller. Until it is back, the same place is refused at
// once: each waiting look costs a thread.
func Look[T any](place string, look func() (T, error)) (T, error) {
	if _, hung := overdue.Load(place); !hung {
		var found T
		var err error
		back := make(chan struct{})
		go func() { defer close(back); found, err = look() }()
		select {
		case <-back:
			return found, err
		case <-time.After(Limit):
			overdue.Store(place, back)
			go func() { <-back; overdue.CompareAndDelete(place, back) }()
		}
	}
	var none T
	return none, message.Error("reach.hung", place, ErrHung)
}

// Stat is os.Stat within the limit.
func Stat(path string) (fs.FileInfo, error) {
	return Look(path, func() (fs.FileInfo, error) { return os.Stat(path) })
}

// Folder says what keeps a folder from being worked in. Call it before starting a process
// there: a start that hangs on its folder stalls the whole program.
func Folder(path string) error {
	if !filepath.IsAbs(path) { // the name of a workspace that is gone must not be looked up from here
		return message.Error("reach.not-a-full-path", path)
	}
	info, err := Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return message.Error("reach.no-folder", path)
	case err == nil && !info.IsDir():
		return message.Error("reach.not-a-folder", path)
	}
	return err
}
