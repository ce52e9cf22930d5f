package disk

import (
	"io/fs"
	"syscall"
)

// Identity has to make do with the time of creation: a folder's listing gives no more here.
func Identity(info fs.FileInfo) (changed int64, inode uint64) {
	return info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds(), 0
}
