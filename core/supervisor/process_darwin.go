package supervisor

import (
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const awakeClock = unix.CLOCK_UPTIME_RAW

// BootID names this start of the machine.
var BootID = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

// becomeReaper fails: macOS gives every orphan to launchd.
func becomeReaper() bool { return false }

func inspect(pid int) (entry, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return entryOf(info), true
}

func processTable() []entry {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(infos))
	for i := range infos {
		table[i] = entryOf(&infos[i])
	}
	return table
}

func entryOf(info *unix.KinfoProc) entry {
	const zombie = 5 // SZOMB in sys/proc.h
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return entry{
		process: process{pid, uint64(info.Proc.P_starttime.Nano())},
		parent:  int(info.Eproc.Ppid), session: session, dead: info.Proc.P_stat == zombie,
	}
}

// environment is a process's arguments and variables with a NUL after each, if they can be read.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

// arguments has the program's path first, and the variables last.
func arguments(pid int) []string {
	const count = 4 // bytes that come before the path
	data := environment(pid)
	return strings.Split(string(data[min(count, len(data)):]), "\x00")
}
