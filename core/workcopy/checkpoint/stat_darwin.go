package checkpoint

import (
	"syscall"
	"time"
)

// born is when a file was made.
func born(path string, e entry) time.Time {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return time.Unix(0, e.Modified)
	}
	return time.Unix(stat.Birthtimespec.Unix())
}
