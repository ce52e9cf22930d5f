package checkpoint

import (
	"io/fs"
	"syscall"
	"time"
)

func identity(info fs.FileInfo) (changed int64, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctimespec.Nano(), stat.Ino
}

// born is when a file was made.
func born(path string, e entry) time.Time {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return time.Unix(0, e.Modified)
	}
	return time.Unix(stat.Birthtimespec.Unix())
}
