package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Process is one that the test's scheduler started, directly or not.
type Process struct {
	PID  int
	Args []string
}

// Round is the folder that the process supervises, or "" if it is no supervisor.
func (p Process) Round() string {
	if len(p.Args) == 3 && p.Args[1] == "__supervise" {
		// Its argument would not do: a spare has its round only from the lock that it holds.
		if lock, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/3", p.PID)); err == nil && strings.TrimSuffix(filepath.Base(lock), " (deleted)") == "lock" {
			return filepath.Dir(lock)
		}
		return p.Args[2]
	}
	return ""
}

// AsksShell is true for the login shell that a scheduler starts to learn its variables, and what that starts.
func (p Process) AsksShell() bool {
	variables := nulSeparated(fmt.Sprintf("/proc/%d/environ", p.PID))
	return slices.ContainsFunc(variables, func(entry string) bool { return strings.HasPrefix(entry, "ERRAND_READING_ENV=") })
}

// Processes lists the supervisors and jobs that are alive, on Linux. They are known by this
// test's own HOME, and not by anything that Errand keeps.
func (a *App) Processes() []Process {
	var list []Process
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		pid, _ := strconv.Atoi(filepath.Base(folder))
		if slices.Contains(nulSeparated(folder+"/environ"), "HOME="+a.User) && (a.process == nil || pid != a.PID()) {
			if p := (Process{pid, nulSeparated(folder + "/cmdline")}); p.Round() != a.Home.Spare() {
				list = append(list, p)
			}
		}
	}
	return list
}

func nulSeparated(file string) []string {
	data, _ := os.ReadFile(file)
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// Read gives a file under User, or "" if there is none yet.
func (a *App) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(a.User, name))
	return string(data)
}
