package workcopy

import (
	"golang.org/x/sys/unix"
)

// copyFile clones, unless the two are on different volumes or those are not APFS.
func copyFile(from, to string) error {
	if unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) == nil {
		return nil
	}
	return copyBytes(from, to)
}
