package supervisor

import "time"

// busyShare is the part of one processor, as 1 in so many, below which processes only idle.
const busyShare = 100

// usage is what a process has done so far.
type usage struct {
	cpu      time.Duration
	children time.Duration // the processor time of those that it has collected
	written  uint64        // bytes
	isJob    bool          // it is the job itself, and no command of the job's
}

// effort is the job's processes as they were last seen.
type effort struct {
	at   time.Duration // by the awake clock
	seen map[process]usage
}

// lookForWork takes work in the process tree for output: an agent says nothing while one of its
// commands runs. It looks only at a job that has fallen silent, and says how soon to ask again.
func (r *round) lookForWork(j *job, e *effort) time.Duration {
	if r.spec.Silence <= 0 {
		return time.Hour
	}
	interval := min(r.spec.Silence/4, 30*time.Second)
	heard, _, _ := r.output.state()
	now := awake()
	if wait := max(heard, e.at) + interval - now; wait > 0 && now < heard+r.spec.Silence {
		return wait
	}
	if e.advance(j.usages(r.output), now, r.output.relays) {
		r.output.hear()
	}
	return interval
}

// advance is true if there has been work since the last look.
func (e *effort) advance(seen map[process]usage, now time.Duration, relays bool) (worked bool) {
	var cpu time.Duration
	for p, is := range seen {
		was, known := e.seen[p]
		cpu += is.children - was.children
		if !is.isJob || !relays {
			cpu += is.cpu - was.cpu
		}
		worked = worked || !is.isJob && (!known || is.written > was.written)
	}
	// The first look has nothing to compare with.
	worked = e.seen != nil && (worked || cpu > (now-e.at)/busyShare)
	e.at, e.seen = now, seen
	return worked
}
