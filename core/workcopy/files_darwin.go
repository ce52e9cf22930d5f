package workcopy

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// copyFile clones, unless the two are on different volumes or those are not APFS.
func copyFile(from, to string) error {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil {
		return nil
	}
	return copyBytes(from, to)
}

func changedAt(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }
