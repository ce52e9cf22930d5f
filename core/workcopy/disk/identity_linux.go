package disk

import (
	"io/fs"
	"syscall"
)

// Identity tells one version of a file from the next. No program can set changed back.
func Identity(info fs.FileInfo) (changed int64, inode uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ctim.Nano(), stat.Ino
}
