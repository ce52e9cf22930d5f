//go:build unix

package supervisor

import (
	"bytes"
	"os"
	"syscall"
	"time"
)

// entry is a row of the system's process table.
type entry struct {
	process
	parent, session int
	dead            bool // it only waits to be collected
}

// identify names the process that has this id now. Start is zero if there is none.
func identify(pid int) process {
	e, _ := inspect(pid)
	return process{pid, e.Start}
}

func (p process) alive() bool {
	e, ok := inspect(p.PID)
	return ok && e.process == p && !e.dead
}

// signal reaches p only if its id has not passed to another process.
func (p process) signal(signals ...syscall.Signal) bool {
	if p.PID <= 0 {
		return false
	}
	// On Linux the handle pins the process, which closes the gap between check and signal.
	handle, err := os.FindProcess(p.PID)
	if err != nil {
		return false
	}
	defer func() { _ = handle.Release() }()
	if identify(p.PID) != p {
		return false
	}
	for _, sig := range signals {
		err = handle.Signal(sig)
	}
	return err == nil
}

// ask requests an orderly end, and wakes a suspended process so that it can comply.
func (p process) ask() { p.signal(syscall.SIGTERM, syscall.SIGCONT) }

// family is the set of processes that belong to a round.
type family struct {
	id      string // the marker's value; "" if descent alone tells
	session int    // the supervisor's
	known   map[process]bool
}

// members lists the living ones, other than this process: those already known, those that
// carry the marker, and their descendants.
func (f *family) members() []process {
	table := processTable()
	marker := []byte("\x00" + markerName + "=" + f.id + "\x00")
	children := map[int][]entry{}
	var queue, inSession []entry
	sessionIsOurs := false
	for _, e := range table {
		children[e.parent] = append(children[e.parent], e)
		belongs := f.known[e.process] || f.id != "" && bytes.Contains(append([]byte{0}, environment(e.PID)...), marker)
		if belongs {
			queue = append(queue, e)
		}
		if e.session == f.session {
			inSession = append(inSession, e)
			// A session's id is reused like any other, so a member must vouch for it.
			sessionIsOurs = sessionIsOurs || belongs
		}
	}
	if sessionIsOurs {
		queue = append(queue, inSession...)
	}
	var living []process
	for seen := map[int]bool{}; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if seen[e.PID] {
			continue
		}
		seen[e.PID], f.known[e.process] = true, true
		queue = append(queue, children[e.PID]...)
		if !e.dead && e.PID != os.Getpid() {
			living = append(living, e.process)
		}
	}
	return living
}

// kill tells whether it found anything to kill.
func (f *family) kill() bool {
	members := f.members()
	for _, p := range members {
		p.signal(syscall.SIGKILL)
	}
	return len(members) > 0
}

// sweep ends what a dead supervisor left running.
func sweep(id string, marker started) {
	f := &family{id: id, session: marker.Supervisor.PID, known: map[process]bool{marker.Job: true}}
	// A process shows no environment while it changes program, so one look is not enough.
	for range 2 {
		for _, p := range f.members() {
			p.ask()
		}
		if !waitUntil(politeTime, func() bool { return len(f.members()) == 0 }) {
			waitUntil(killTime, func() bool { return !f.kill() })
		}
		time.Sleep(25 * time.Millisecond)
	}
}
