//go:build unix

package host

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const executableHint = "host.chmod"

// ShellCommand is the argument list that runs one line in the system shell.
func ShellCommand(line string) []string { return []string{"/bin/sh", "-c", line} }

func restrict(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, info.Mode().Perm()&0o700)
}

// runnable gives path if it is a program, else "".
func runnable(path string, _ []string) string {
	if info, err := os.Stat(path); err != nil || info.IsDir() || unix.Access(path, unix.X_OK) != nil {
		return ""
	}
	return path
}

func adapt(*exec.Cmd) {}

func open(target string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "/usr/bin/open"
	}
	cmd := Command(context.Background(), opener, target)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	// xdg-open may last as long as the browser does.
	go func() { _ = cmd.Wait() }()
	return nil
}
