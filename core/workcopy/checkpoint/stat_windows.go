package checkpoint

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

// identity has to do with the time of creation: a folder's listing gives no more here.
func identity(info fs.FileInfo) (changed int64, inode uint64) {
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds(), 0
}

// born is when a file was made.
func born(path string, e entry) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Unix(0, e.Modified)
	}
	created, _ := identity(info)
	return time.Unix(0, created)
}
