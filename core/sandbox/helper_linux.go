package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// exitUnconfined is the exit code of a helper that could not do its job, as it is env's and chroot's.
const exitUnconfined = 125

//nolint:gochecknoinits // so any program that can ask for a helper is one, and before the rest of it has started up
func init() {
	if len(os.Args) < 4 || os.Args[1] != helperWord {
		return
	}
	code, err := 0, fmt.Errorf("there is no helper named %q", os.Args[2])
	if os.Args[2] == "relay" {
		code, err = relay(os.Args[3], os.Args[4:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "errand:", err)
		code = exitUnconfined
	}
	os.Exit(code)
}

// relay runs bwrap, which would die of a signal and pass on none, and sends signals to the program inside.
func relay(bwrap string, args []string) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	read, write, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(bwrap, slices.Concat([]string{"--info-fd", "3"}, args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, []*os.File{write}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_ = write.Close()
	var info struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(read).Decode(&info) == nil { // else bwrap has failed, and says why
		inner, _ := os.FindProcess(info.PID)
		go forward(signals, inner)
	}
	return exitCode(cmd), nil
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
