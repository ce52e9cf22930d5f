package supervisor

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// usages asks ps, since the process table of macOS holds no times.
func (j *job) usages(*output) map[process]usage {
	members := j.family.members()
	listing, _ := exec.Command("/bin/ps", "-x", "-o", "pid=,time=").Output() // reap may collect it first, which is an error
	times := map[int]time.Duration{}
	for line := range strings.Lines(string(listing)) {
		var pid int
		var minutes, seconds, hundredths time.Duration
		if _, err := fmt.Sscanf(line, "%d %d:%d.%d", &pid, &minutes, &seconds, &hundredths); err == nil {
			times[pid] = ((minutes*60+seconds)*100 + hundredths) * 10 * time.Millisecond
		}
	}
	seen := map[process]usage{}
	for _, p := range members {
		seen[p] = usage{cpu: times[p.PID], isJob: p == j.leader}
	}
	return seen
}
