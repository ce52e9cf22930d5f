package supervisor

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const awakeClock = unix.CLOCK_MONOTONIC

// BootID names this start of the machine.
var BootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

func becomeReaper() bool { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil }

// statFields gives a process's state, and its numbers as proc(5) counts them. It gives nil if there is none.
func statFields(pid int) (field func(int) uint64, state string) {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name in brackets may hold anything.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 {
		return nil, ""
	}
	return func(n int) uint64 {
		value, _ := strconv.ParseUint(fields[n-3], 10, 64)
		return value
	}, fields[0]
}

func inspect(pid int) (entry, bool) {
	field, state := statFields(pid)
	if field == nil {
		return entry{}, false
	}
	return entry{
		process: process{pid, field(22)}, parent: int(field(4)), session: int(field(6)),
		dead: state == "Z" && field(20) <= 1, // other threads can outlive the first
	}, true
}

func processTable() []entry {
	var table []entry
	for _, pid := range numbersIn("/proc") {
		if e, ok := inspect(pid); ok {
			table = append(table, e)
		}
	}
	return table
}

// environment is a process's variables with a NUL after each, if they can be read.
func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}

func arguments(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(string(data), "\x00")
}
