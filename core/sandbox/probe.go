package sandbox

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/core/host"
	"errand/core/message"
)

// Lack is why there is no sandbox, and what would give one. Both are parts of a sentence.
type Lack struct {
	Cause, Fix message.Phrase
	Broken     bool     // the program is there, but the system does not let it work
	Commands   []string // shell lines that carry the fix out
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
			return "", &Lack{Cause: message.New("sandbox.not-installed", "bubblewrap"), Fix: message.New("sandbox.install-all")}
		}
		if err := probe(ctx, path, isolation(false)); err != nil {
			return "", cannotStart(path, err)
		}
		return path, nil
	}
	return "", &Lack{Cause: message.New("sandbox.none"), Fix: message.New("sandbox.other-system")}
}

// Lacks is nil if the system has a sandbox and, on Linux, the programs that a CLI needs beside it.
// A CLI that nests makes a second user namespace inside bubblewrap's.
func Lacks(ctx context.Context, env, needs []string, nests bool) *Lack {
	find := Confiner
	if nests {
		find = Nester
	}
	if _, lack := find(ctx, env); lack != nil || runtime.GOOS != "linux" {
		return lack
	}
	for _, program := range needs {
		if _, err := host.LookPath(program, "", env); err != nil {
			return &Lack{Cause: message.New("sandbox.not-installed", program), Fix: message.New("sandbox.install", program)}
		}
	}
	return nil
}

// worked holds when each bwrap last passed each probe. A failure is not kept, so a cure counts at once.
var worked sync.Map

func probe(ctx context.Context, bwrap string, flags []string) error {
	key := bwrap + strings.Join(flags, " ")
	if at, known := worked.Load(key); known && time.Since(at.(time.Time)) < time.Minute {
		return nil
	}
	err := try(ctx, bwrap, flags)
	if err == nil {
		worked.Store(key, time.Now())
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
