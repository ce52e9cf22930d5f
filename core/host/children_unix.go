//go:build unix

package host

import (
	"os/exec"
	"syscall"
)

// EndWithChildren has a cancelled helper take what it started along. A session of its own
// also leaves ssh no terminal to ask on.
func EndWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) } // git removes its lock files on this one
}
