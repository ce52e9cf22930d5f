// Package git runs the user's own git program, so that their filters and credentials work.
package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/message"
)

// Git is where and how git is run. Hooks, the file monitor and upkeep are always off.
type Git struct {
	Dir   string
	Env   []string
	Flags []string // before the verb: --git-dir, -c
	Box   []string // the start of a command line that confines it, if any
}

// maxNamed is how many files one call names. A command line is short on Windows.
const maxNamed = 50

// In gives the git of a folder. Variables that would point it at another repository are dropped.
func In(dir string, env []string) Git { return Git{Dir: dir, Env: Unplaced(env)} }

// Unplaced is env without the variables that tie git to one repository.
func Unplaced(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX",
		}, name)
	})
}

// With adds flags before the verb.
func (g Git) With(flags ...string) Git {
	g.Flags = slices.Concat(g.Flags, flags)
	return g
}

// WithEnv adds NAME=value entries.
func (g Git) WithEnv(entries ...string) Git {
	g.Env = host.Setenv(g.Env, entries...)
	return g
}

// Error is git's own complaint.
type Error struct {
	Stderr string // on one line
	Err    error
}

func (e *Error) Error() string { return e.Says().String() }

// Says implements message.Speaker.
func (e *Error) Says() message.Phrase {
	if e.Stderr == "" {
		return message.New("copy.git-failed", e.Err)
	}
	return message.New("copy.git-says", e.Stderr)
}

func (e *Error) Unwrap() error { return e.Err }

// Run gives what git printed, without the last line ending.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	return g.Feed(ctx, "", args...)
}

// Feed is Run with text on standard input.
func (g Git) Feed(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	var in io.Reader
	if input != "" {
		in = strings.NewReader(input)
	}
	_, err := g.Stream(ctx, in, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// List is Run for output with a NUL after each item.
func (g Git) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Read hands git's output to take as it comes. Git's own complaint counts before that of take.
func (g Git) Read(ctx context.Context, in io.Reader, take func(*bufio.Reader) error, args ...string) error {
	out, pipe := io.Pipe()
	taken := make(chan error, 1)
	go func() {
		err := take(bufio.NewReaderSize(out, 64<<10))
		_, _ = io.Copy(io.Discard, out)
		taken <- err
	}()
	_, err := g.Stream(ctx, in, pipe, args...)
	pipe.Close()
	return cmp.Or(err, <-taken)
}

// CommandLine is for a caller that starts git by itself.
func (g Git) CommandLine(args ...string) (argv, env []string, err error) {
	program, err := host.LookPath("git", "", g.Env)
	argv = slices.Concat(g.Box, []string{
		program, "-C", g.Dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, g.Flags, args)
	return argv, host.Setenv(g.Env, "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LANGUAGE=en"), err
}

// Stream connects git's input and output, and gives what it said on standard error.
func (g Git) Stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) (warnings string, err error) {
	argv, env, err := g.CommandLine(args...)
	if err != nil {
		return "", err
	}
	cmd := host.Command(ctx, argv[0], argv[1:]...)
	var stderr bytes.Buffer
	cmd.Env = env
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = in, out, &stderr, time.Second
	host.EndWithChildren(cmd)
	err = cmd.Run()
	warnings = strings.Join(strings.Fields(strings.ToValidUTF8(stderr.String(), "\uFFFD")), " ")
	switch {
	case ctx.Err() != nil:
		return warnings, context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return warnings, nil
	case noRoom().MatchString(warnings):
		warnings += " (no space left on device)"
	}
	return warnings, &Error{Stderr: warnings, Err: err}
}

// noRoom is what git says on a full disk, where it does not pass on the system's words.
var noRoom = lazy.Regexp(`write error\. Out of diskspace|error: unable to write file |fatal: [uU]nable to write new.index file`)
