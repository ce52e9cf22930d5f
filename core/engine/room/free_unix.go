//go:build unix

package room

import "golang.org/x/sys/unix"

const amplyFreeFiles = 10_000

func hasFree(folder string, bytes float64) bool {
	var disk unix.Statfs_t
	return unix.Access(folder, unix.W_OK) == nil && unix.Statfs(folder, &disk) == nil &&
		float64(disk.Bavail)*float64(disk.Bsize) >= bytes &&
		(disk.Files == 0 || disk.Ffree >= amplyFreeFiles) // some file systems keep no count
}
