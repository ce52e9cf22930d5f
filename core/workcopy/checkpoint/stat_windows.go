package checkpoint

import (
	"os"
	"time"

	"errand/core/workcopy/disk"
)

// born is when a file was made.
func born(path string, e entry) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Unix(0, e.Modified)
	}
	created, _ := disk.Identity(info)
	return time.Unix(0, created)
}
