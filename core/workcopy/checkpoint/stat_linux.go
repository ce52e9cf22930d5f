package checkpoint

import (
	"time"

	"golang.org/x/sys/unix"
)

// born is when a file was made or, where the file system does not say, last written.
func born(path string, e entry) time.Time {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return time.Unix(0, e.Modified)
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
}
