package taskfile

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// beingWritten gives those of the files that a process has open for writing.
func beingWritten(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !hasWriter(path) })
}

// hasWriter asks for a read lease, which the kernel denies while anyone may write. Closing
// the file gives the lease back.
func hasWriter(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	// A network drive denies a lease for reasons of its own, and would be waited on for ever.
	var drive unix.Statfs_t
	remote := []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}
	if unix.Fstatfs(int(file.Fd()), &drive) != nil || slices.Contains(remote, uint32(drive.Type)) {
		return false
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
