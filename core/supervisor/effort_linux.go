package supervisor

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"
)

// clockTick is the unit of the times in /proc, on every architecture that Go supports.
const clockTick = 10 * time.Millisecond

func (j *job) usages(o *output) map[process]usage {
	seen := map[process]usage{}
	for _, p := range j.family.members() {
		dir := "/proc/" + strconv.Itoa(p.PID)
		field, _ := statFields(p.PID)
		if field == nil {
			continue
		}
		u := usage{cpu: time.Duration(field(14)+field(15)) * clockTick, children: time.Duration(field(16)+field(17)) * clockTick}
		// Neither of these can be read of a process that guards its memory.
		counts, _ := os.ReadFile(dir + "/io")
		_, written, _ := bytes.Cut(counts, []byte("wchar:"))
		_, _ = fmt.Sscan(string(written), &u.written)
		stdout, err := os.Stat(dir + "/fd/1")
		u.isJob = p == j.leader || o.relays && err == nil && os.SameFile(stdout, o.stdout)
		seen[p] = u
	}
	return seen
}
