package taskfile

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"errand/core/reach"
)

// beingWritten gives those of the files that a process has open for writing.
func beingWritten(paths []string) (open []string) {
	for some := range slices.Chunk(paths, 200) {
		ctx, cancel := context.WithTimeout(context.Background(), reach.Limit)
		// It lists each open file's access, then its inode, and exits with 1 if a file is not open.
		listing, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", append([]string{"-w", "-Fai", "--"}, some...)...).Output()
		cancel()
		written := strings.ReplaceAll(string(listing), "\nau\n", "\naw\n")
		for _, path := range some {
			if info, err := os.Stat(path); err == nil && strings.Contains(written, fmt.Sprintf("\naw\ni%d\n", info.Sys().(*syscall.Stat_t).Ino)) {
				open = append(open, path)
			}
		}
	}
	return open
}
