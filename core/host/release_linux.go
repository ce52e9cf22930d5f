package host

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// ReleaseCode lets go of the pages of the program's own file. Most were needed once, at the start or
// for one rare call. They stay in the system's cache, from which those in use come back.
func ReleaseCode() {
	for _, span := range ownPages() {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span.start, span.end-span.start, unix.MADV_DONTNEED)
	}
}

type pages struct{ start, end uintptr }

// ownPages are those that hold nothing but what the file does.
var ownPages = sync.OnceValue(func() (own []pages) {
	self, _ := os.Readlink("/proc/self/exe")
	maps, _ := os.ReadFile("/proc/self/smaps")
	var span pages
	var ours bool
	for line := range strings.Lines(string(maps)) {
		if name, rest, _ := strings.Cut(line, " "); !strings.HasSuffix(name, ":") {
			_, _ = fmt.Sscanf(name, "%x-%x", &span.start, &span.end)
			ours = rest[1] == '-' && strings.HasSuffix(line, " "+self+"\n")
		} else if ours && name == "Anonymous:" && strings.TrimSpace(rest) == "0 kB" { // else the loader has written to it
			own = append(own, span)
		}
	}
	return own
})
