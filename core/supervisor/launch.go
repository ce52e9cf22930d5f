package supervisor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"errand/core/message"
)

// order is all that a supervisor needs to start a job.
type order struct {
	spec Spec
	env  []string
}

// launched is a supervisor that this process started.
type launched struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	report *os.File // its standard output and error
}

// launch starts a supervisor, which inherits the lock.
func (l *Launcher) launch(dir string, lock *os.File, prepare func() (order, error)) (*launched, error) {
	o, err := prepare()
	if err != nil {
		return nil, err
	}
	handover, err := encodeHandover(dir, o.env, o.spec.Stdin)
	if err != nil {
		return nil, err
	}
	spec, err := os.OpenFile(filepath.Join(dir, specFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, notRecorded(err)
	}
	// The spec is written and flushed while the supervisor boots, which hides the cost. The
	// supervisor does nothing until the handover, and that comes after.
	flushed := make(chan error, 1)
	go func() {
		err := json.NewEncoder(spec).Encode(storedSpec{formatVersion, rand.Text(), bootID(), o.spec})
		flushed <- cmp.Or(err, spec.Sync(), spec.Close())
	}()
	supervisor := l.takeSpare(dir)
	if supervisor == nil {
		supervisor, err = startSupervisor(l.program, dir, lock)
	}
	if err != nil && runtime.GOOS == "linux" {
		// An upgrade has removed the file or is still writing it. Either build can supervise.
		supervisor, err = startSupervisor("/proc/self/exe", dir, lock)
	}
	flushErr := <-flushed
	if err != nil {
		return nil, message.Error("supervisor.not-launched", err)
	}
	if flushErr != nil {
		supervisor.dismiss()
		return nil, notRecorded(flushErr)
	}
	_, _ = supervisor.input.Write(handover) // if the supervisor has died, wait says so
	_ = supervisor.input.Close()
	return supervisor, nil
}

// dismiss ends a supervisor that has been handed nothing.
func (l *launched) dismiss() {
	_ = l.input.Close()
	_ = l.cmd.Wait()
	_ = l.report.Close()
}

func startSupervisor(program, dir string, lock *os.File) (*launched, error) {
	report, reportEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reportEnd.Close() }()
	cmd := exec.CommandContext(context.Background(), program, "__supervise", dir) // dir is for people who run ps
	// One thread's worth of work; more would only make it start slower and hold more memory.
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	cmd.Stdout, cmd.Stderr = reportEnd, reportEnd
	input, err := cmd.StdinPipe()
	if err == nil {
		err = startDetached(cmd, lock)
	}
	if err != nil {
		_ = report.Close()
		return nil, err
	}
	return &launched{cmd, input, report}, nil
}

// wait gives the result as soon as the supervisor reports it, before that has exited.
func (l *launched) wait(ctx context.Context) (Result, error) {
	var result Result
	done := make(chan error, 1)
	go func() {
		var complaint []byte
		for lines := bufio.NewReader(l.report); ; {
			line, err := lines.ReadBytes('\n')
			if bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &result) == nil {
				done <- nil
				_ = l.report.Close()
				_ = l.cmd.Wait()
				return
			}
			if len(complaint) == 0 {
				complaint = bytes.TrimSpace(line)
			}
			if err != nil {
				_ = l.report.Close()
				_ = l.cmd.Wait()
				done <- message.Error("supervisor.ended-early", l.cmd.ProcessState, fmt.Sprintf("%.300s", complaint))
				return
			}
		}
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// encodeHandover frames what stays off the disk: two lengths on a line, the round's folder
// and the variables with a NUL after each, and the job's input.
// JSON would spoil bytes that are not UTF-8.
func encodeHandover(dir string, env []string, stdin string) ([]byte, error) {
	block := append([]byte(dir), 0)
	for _, entry := range env {
		if strings.Contains(entry, "\x00") {
			name, _, _ := strings.Cut(entry, "=")
			return nil, message.Error("supervisor.nul-variable", fmt.Sprintf("%.100q", name))
		}
		block = append(append(block, entry...), 0)
	}
	return fmt.Appendf(nil, "%d %d\n%s%s", len(block), len(stdin), block, stdin), nil
}

// readHandover fails if the launcher died before it had said everything.
func readHandover(from io.Reader) (dir string, env []string, stdin string, err error) {
	reader := bufio.NewReader(from)
	var envSize, stdinSize uint32
	_, err = fmt.Fscanf(reader, "%d %d\n", &envSize, &stdinSize)
	data := make([]byte, envSize+stdinSize)
	if err == nil {
		_, err = io.ReadFull(reader, data)
	}
	if err != nil {
		return "", nil, "", message.Error("supervisor.no-round")
	}
	dir, variables, _ := strings.Cut(string(data[:envSize]), "\x00")
	return dir, strings.FieldsFunc(variables, func(r rune) bool { return r == 0 }), string(data[envSize:]), nil
}
