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
	"sync"

	"errand/core/message"
)

// order is all that a supervisor needs to start a job.
type order struct {
	spec Spec
	env  []string
}

// launched is a supervisor that this process started.
type launched struct {
	cmd     *exec.Cmd
	input   *os.File
	report  *os.File // its standard output and error
	reports *bufio.Reader
}

// launch hands a round, and its lock, to a supervisor.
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
	// The supervisor does nothing until the handover, and that comes after the flush.
	flush := sync.OnceValue(func() error {
		err := json.NewEncoder(spec).Encode(storedSpec{formatVersion, rand.Text(), BootID(), o.spec})
		if err == nil && !o.spec.Recorded {
			err = spec.Sync()
		}
		return cmp.Or(err, spec.Close())
	})
	label := dir
	if o.spec.leavesNothing() {
		label = l.Label
	}
	for {
		supervisor := l.takeSpare()
		isSpare := supervisor != nil
		if !isSpare {
			go func() { _ = flush() }() // booting hides its cost
			supervisor, err = l.boot(label, lock)
		}
		if flushErr := flush(); err != nil {
			return nil, message.Error("supervisor.not-launched", err)
		} else if flushErr != nil {
			supervisor.dismiss()
			return nil, notRecorded(flushErr)
		}
		if handOver(supervisor.input, lock, handover) == nil || !isSpare { // if a new one has died, wait says so
			return supervisor, nil
		}
		supervisor.dismiss()
	}
}

// dismiss ends a supervisor that has no round.
func (l *launched) dismiss() {
	_ = l.input.Close()
	_ = l.report.Close()
	_ = l.cmd.Wait()
}

// boot starts a supervisor. The label is for people who run ps.
func (l *Launcher) boot(label string, lock *os.File) (*launched, error) {
	supervisor, err := startSupervisor(l.program, label, lock)
	if err != nil && runtime.GOOS == "linux" {
		// An upgrade has removed the file or is still writing it. Either build can supervise.
		return startSupervisor("/proc/self/exe", label, lock)
	}
	return supervisor, err
}

func startSupervisor(program, label string, lock *os.File) (*launched, error) {
	report, reportEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = reportEnd.Close() }()
	cmd := exec.CommandContext(context.Background(), program, "__supervise", label)
	// One thread's worth of work; more would only make it start slower and hold more memory.
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	cmd.Stdout, cmd.Stderr = reportEnd, reportEnd
	input, err := startDetached(cmd, lock)
	if err != nil {
		_ = report.Close()
		return nil, err
	}
	return &launched{cmd, input, report, bufio.NewReader(report)}, nil
}

// report is a supervisor's last word on a round.
type report struct {
	Result
	Spare bool `json:"spare,omitempty"` // it waits for another
}

// wait gives the result as soon as the supervisor reports it, before that has exited.
func (l *Launcher) wait(ctx context.Context, dir string, supervisor *launched) (Result, error) {
	type outcome struct {
		Result
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		switch said, complaint, ok := supervisor.read(); {
		// Stop leaves its cause before it looks whether the round is over, so without one no wake-up is on its way.
		case ok && said.Spare && stopCause(dir) == "":
			l.keep(supervisor)
			done <- outcome{said.Result, nil}
		case ok:
			done <- outcome{said.Result, nil}
			supervisor.dismiss()
		default:
			supervisor.dismiss()
			done <- outcome{err: message.Error("supervisor.ended-early", supervisor.cmd.ProcessState, fmt.Sprintf("%.300s", complaint))}
		}
	}()
	select {
	case o := <-done:
		return o.Result, o.err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// read gives the next report, or else the first thing that the supervisor said before it ended.
func (l *launched) read() (said report, complaint []byte, ok bool) {
	for {
		line, err := l.reports.ReadBytes('\n')
		if bytes.HasPrefix(line, []byte("{")) && json.Unmarshal(line, &said) == nil {
			return said, nil, true
		}
		if len(complaint) == 0 {
			complaint = bytes.TrimSpace(line)
		}
		if err != nil {
			return report{}, complaint, false
		}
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
