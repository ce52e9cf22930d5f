package workcopy

import (
	"io/fs"
	"syscall"
)

func copyFile(from, to string) error { return copyBytes(from, to) }

func changedAt(info fs.FileInfo) int64 {
	return max(info.ModTime().UnixNano(), info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}
