package rig

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"errand/core/api"
	"errand/core/host"
	"errand/core/ops"
)

// Patience bounds every wait. It is long because a loaded machine is not a failure.
const Patience = 90 * time.Second

// App is one home and, once started, the scheduler on it. It is an ops.Caller.
type App struct {
	*api.Client
	T       testing.TB
	Home    host.Home
	User    string   // stands for the user's home folder, and is where commands run
	Env     []string // all of the program's environment; change it before Start
	Program string
	Port    int

	process *exec.Cmd
	exited  chan struct{}
	stderr  lockedBuffer
}

// New makes a fresh home and starts nothing. The four agents' names are not on its PATH.
func New(t testing.TB) *App {
	t.Helper()
	user, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	a := &App{T: t, User: user, Home: host.Home(filepath.Join(user, ".errand")), Program: Errand(t)}
	a.Client = api.NewClient(a.Home)
	a.Env = []string{"HOME=" + user, "ERRAND_HOME=" + string(a.Home), "PATH=/usr/bin:/bin", "SHELL=/bin/sh", "LANG=C.UTF-8", "TZ=UTC",
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(user, "no-bus"), "SYSFS_PATH=" + filepath.Join(user, "sys")} // the machine's sleep and battery play no part
	a.Write(".profile", "PATH=/usr/bin:/bin\n") // /etc/profile adds folders that may hold real agents
	t.Cleanup(a.cleanUp)
	return a
}

// Serve is New and Start, with every agent's program set to the fake one, so that no real
// agent on this machine can be found.
func Serve(t testing.TB) *App {
	t.Helper()
	a := New(t)
	a.Start()
	a.UseFakeAgent()
	return a
}

// UseFakeAgent points all four agents at the scripted one.
func (a *App) UseFakeAgent() {
	a.T.Helper()
	fake := FakeAgent(a.T)
	a.Set("agents.claude.command", fake, "agents.codex.command", fake, "agents.gemini.command", fake, "agents.opencode.command", fake)
}

// Command prepares the program with arguments.
func (a *App) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(a.Program, args...)
	cmd.Env, cmd.Dir = a.Env, a.User
	return cmd
}

// Start runs `errand serve` on a free port, and waits until it is ready.
func (a *App) Start() {
	a.T.Helper()
	cmd := a.Command("serve", "--port", "0")
	stdout, pipe, err := os.Pipe()
	if err != nil {
		a.T.Fatal(err)
	}
	a.T.Cleanup(func() { stdout.Close() })
	cmd.Stdout = pipe
	a.StartAs(cmd)
	pipe.Close()
	overdue := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	line, _ := bufio.NewReader(stdout).ReadBytes('\n')
	overdue.Stop()
	var first struct {
		Ready bool
		Port  int
	}
	if json.Unmarshal(line, &first) != nil || !first.Ready {
		a.Kill()
		a.T.Fatalf("errand serve printed %q first, and on standard error:\n%s", line, a.Stderr())
	}
	a.Port = first.Port
}

// StartAs starts cmd as this home's scheduler, and does not wait for it.
func (a *App) StartAs(cmd *exec.Cmd) {
	a.T.Helper()
	cmd.Stderr, cmd.WaitDelay = &a.stderr, time.Second
	if err := cmd.Start(); err != nil {
		a.T.Fatal(err)
	}
	exited := make(chan struct{})
	a.process, a.exited = cmd, exited
	go func() { _ = cmd.Wait(); close(exited) }()
}

// PID is the scheduler's process id.
func (a *App) PID() int { return a.process.Process.Pid }

// Running is true until the scheduler that Start started has exited.
func (a *App) Running() bool {
	select {
	case <-a.exited:
		return false
	default:
		return a.process != nil
	}
}

// Kill ends the scheduler with SIGKILL.
func (a *App) Kill() {
	_ = a.process.Process.Kill()
	<-a.exited
}

// Quit asks the scheduler to quit, leaving its rounds running, and waits for it.
func (a *App) Quit() {
	a.T.Helper()
	Do(a, ops.AppQuit, ops.Quit{})
	a.WaitExit()
}

// WaitExit waits for the scheduler's process to end, and gives its exit code.
func (a *App) WaitExit() int {
	a.T.Helper()
	select {
	case <-a.exited:
	case <-time.After(Patience):
		a.T.Fatal("the scheduler did not exit")
	}
	return a.process.ProcessState.ExitCode()
}

// Stderr is what the scheduler has logged, over all its starts.
func (a *App) Stderr() string { return a.stderr.String() }

// cleanUp leaves no process behind, also after a test that killed the scheduler.
func (a *App) cleanUp() {
	if a.Running() {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		if _, err := ops.AppQuit.Call(ctx, a, ops.Quit{Runs: "stop"}); err == nil {
			select {
			case <-a.exited:
			case <-ctx.Done():
				a.T.Error("the scheduler did not quit")
			}
		}
		a.Kill()
	}
	a.Close()
	a.stopRounds()
	if a.T.Failed() {
		a.T.Logf("the scheduler's log:\n%s", a.Stderr())
	}
}

// Output is how a command-line call went.
type Output struct {
	Stdout, Stderr string
	Code           int
}

func (o Output) String() string { return fmt.Sprintf("exit %d\n%s%s", o.Code, o.Stdout, o.Stderr) }

// CLI runs the command line.
func (a *App) CLI(args ...string) Output { a.T.Helper(); return a.CLIWithInput("", args...) }

// CLIWithInput runs the command line with text on its standard input.
func (a *App) CLIWithInput(input string, args ...string) Output {
	a.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := a.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	err := cmd.Start()
	if err == nil {
		defer time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() }).Stop()
		err = cmd.Wait()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() < 0) {
		a.T.Fatalf("errand %q: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// OK runs the command line, which must exit 0, and gives its standard output.
func (a *App) OK(args ...string) string {
	a.T.Helper()
	out := a.CLI(args...)
	if out.Code != 0 {
		a.T.Fatalf("errand %q: %s", args, out)
	}
	return out.Stdout
}

// Write makes a file under User, with its folders, and gives its path.
func (a *App) Write(name, content string) string {
	a.T.Helper()
	path := filepath.Join(a.User, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		a.T.Fatal(err)
	}
	return path
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
