package supervisor

import (
	"time"

	"golang.org/x/sys/windows"
)

func (j *job) usages(*output) map[process]usage {
	span := func(t windows.Filetime) time.Duration {
		return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
	}
	seen := map[process]usage{}
	for _, id := range j.members() {
		p := identify(int(id))
		handle, ok := p.open(windows.PROCESS_QUERY_LIMITED_INFORMATION)
		if !ok {
			continue
		}
		var created, exited, kernel, user windows.Filetime
		_ = windows.GetProcessTimes(handle, &created, &exited, &kernel, &user) // if it fails, they stay zero
		_ = windows.CloseHandle(handle)
		seen[p] = usage{cpu: span(kernel) + span(user), isJob: p == j.leader}
	}
	return seen
}
