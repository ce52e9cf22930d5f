//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// endWithChildren has a cancelled git take its filters and transports along. A session of
// its own also leaves ssh no terminal to ask on.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) } // git removes its lock files on this one
}
