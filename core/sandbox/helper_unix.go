//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// exitUnconfined is the exit code of a helper that could not do its job, as it is env's and chroot's.
const exitUnconfined = 125

//nolint:gochecknoinits // so any program that can ask for a helper is one, and before the rest of it has started up
func init() {
	if len(os.Args) < 4 || os.Args[1] != helperWord {
		return
	}
	var code int
	var err error
	if job, args := os.Args[2], os.Args[3:]; job == "beside" && len(args) > 2 {
		code, err = beside(args[0], args[1], args[2:])
	} else if job == "shell" && len(args) == 2 {
		err = shell(args[0], args[1])
	} else {
		code, err = help(job, args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "errand: the sandbox cannot start:", err)
		code = exitUnconfined
	}
	os.Exit(code)
}

// child is a command on this process's streams, with one more file as its descriptor 3.
func child(argv []string, extra ...*os.File) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, extra
	return cmd
}

// stopSignals catches the signals that ask for an end, until they can be forwarded.
func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	return signals
}

func forward(signals <-chan os.Signal, to *os.Process) {
	for sig := range signals {
		_ = to.Signal(sig)
	}
}

// exitCode waits for a command, and tells of a signal as a shell does.
func exitCode(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}
