package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/host"
)

// Lack is why there is no sandbox, and what would give one. Both are parts of a sentence.
type Lack struct {
	Cause, Fix string
	Broken     bool // the program is there, but the system does not let it work
}

// Confiner finds the program that confines a process here: bwrap or sandbox-exec.
func Confiner(ctx context.Context, env []string) (string, *Lack) {
	switch runtime.GOOS {
	case "darwin":
		const path = "/usr/bin/sandbox-exec"
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	case "linux":
		path, err := host.LookPath("bwrap", "", env)
		if err != nil {
			return "", &Lack{Cause: "bubblewrap is not installed", Fix: "install the packages bubblewrap and socat"}
		}
		if err := probe(ctx, path); err != nil {
			return "", &Lack{
				Broken: true, Cause: fmt.Sprintf("bubblewrap cannot start (%.200s)", err),
				Fix: "allow unprivileged user namespaces (on Ubuntu, with an AppArmor profile for bwrap)",
			}
		}
		return path, nil
	}
	return "", &Lack{Cause: "this system has no sandbox that Errand can use", Fix: "run Errand on Linux, macOS or under WSL 2"}
}

// ForClaude is nil if Claude Code's own sandbox has what it needs.
func ForClaude(ctx context.Context, env []string) *Lack {
	if _, lack := Confiner(ctx, env); lack != nil || runtime.GOOS != "linux" {
		return lack
	}
	if _, err := host.LookPath("socat", "", env); err != nil {
		return &Lack{Cause: "socat is not installed", Fix: "install the package socat"}
	}
	return nil
}

// worked holds when each bwrap last passed the probe. A failure is not kept, so a cure counts at once.
var worked sync.Map

func probe(ctx context.Context, bwrap string) error {
	if at, known := worked.Load(bwrap); known && time.Since(at.(time.Time)) < time.Minute {
		return nil
	}
	err := try(ctx, bwrap, isolation(false))
	if err == nil {
		worked.Store(bwrap, time.Now())
	}
	return err
}

// try returns as soon as a program runs behind the flags, and leaves the mounts to go by themselves.
func try(ctx context.Context, bwrap string, flags []string) error {
	// A bwrap that is killed while it starts leaves a child that waits for it for ever, with the
	// output pipe open. So a caller that gives up does not end the attempt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	cmd := host.Command(ctx, bwrap, slices.Concat(flags, []string{"--chdir", "/", "/bin/sh", "-c", "echo"})...)
	var complaint strings.Builder
	inside, ended := make(firstWrite, 1), make(chan error, 1)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = inside, &complaint, time.Second
	go func() {
		defer cancel()
		ended <- cmd.Run()
	}()
	select {
	case <-inside:
		return nil
	case err := <-ended:
		if text := strings.TrimSpace(complaint.String()); err != nil && text != "" {
			return errors.New(text)
		}
		return err
	}
}

// firstWrite signals that something has been written to it.
type firstWrite chan struct{}

func (w firstWrite) Write(data []byte) (int, error) {
	select {
	case w <- struct{}{}:
	default:
	}
	return len(data), nil
}
