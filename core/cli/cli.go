// Package cli is the errand command. Each verb calls operations on the running app and
// words the reply; the rules are the service's.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"errand/core/api"
	"errand/core/front"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/task"
)

// Exit codes, beside 0.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitNotRunning = 3
)

// exitStatus ends a verb that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the form of the command, not in what it asks for.
type usageError struct{ error }

// Says implements message.Speaker.
func (e usageError) Says() message.Phrase { return message.Of(e.error) }

// misuse makes a usageError.
func misuse(code message.Code, args ...any) error { return usageError{message.Error(code, args...)} }

// cli is one invocation. A verb that the app may run, one of front.Verbs, reaches its process only through these fields.
type cli struct {
	ctx      context.Context
	home     host.Home
	client   api.App // nil until a verb runs
	inApp    bool
	declined bool   // see needCaller
	dir      string // the current folder, if it is not this process's
	getenv   func(string) string
	out      *bufio.Writer
	stderr   io.Writer
	screen   screen
	now      time.Time
	json     bool
	voice
}

// Main runs the command line, given the arguments after the program's name.
func Main(args []string) int {
	c := &cli{
		ctx: context.Background(), now: time.Now(), getenv: os.Getenv,
		out: bufio.NewWriterSize(os.Stdout, 64<<10), stderr: os.Stderr, screen: findScreen(os.Stdout),
	}
	if front.Unfinished != nil {
		if status, done := c.awaitApp(front.Unfinished, args); done {
			return status
		}
	}
	root := c.root()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	cmd, err := root.ExecuteC()
	if c.client == nil && err != nil { // cobra turned it down before any verb ran
		err = usageError{err}
		c.json = c.json || asksForJSON(args)
	}
	return c.finish(cmd, err)
}

func asksForJSON(args []string) bool { return slices.Contains(args, "--json") }

// finish gives the exit code of a verb that has returned.
func (c *cli) finish(cmd *cobra.Command, err error) int {
	if flushErr := c.out.Flush(); err == nil {
		err = flushErr
	}
	if c.client != nil && cmd.Name() != cobra.ShellCompRequestCmd {
		c.noteVersion()
	}
	return c.fail(cmd, err)
}

// verb adapts a verb's work to cobra.
func (c *cli) verb(work func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := c.connect(); err != nil {
			return err
		}
		return work(args)
	}
}

func (c *cli) connect() (err error) {
	if c.inApp {
		return nil
	}
	c.home, err = host.FindHome()
	c.client = api.NewClient(c.home)
	return err
}

// call performs one operation on the running app.
func call[Request, Reply any](c *cli, op ops.Op[Request, Reply], request Request) (Reply, error) {
	return op.Call(c.ctx, c.client, request)
}

// ask is a whole verb that makes one call: it prints the reply as JSON, or has it worded.
func ask[Request, Reply any](c *cli, op ops.Op[Request, Reply], request Request, word func(Reply)) error {
	reply, err := call(c, op, request)
	if err != nil {
		return err
	}
	return c.print(reply, func() { word(reply) })
}

// print writes value as JSON if that was asked for, and otherwise has it worded.
func (c *cli) print(value any, word func()) error {
	if !c.json {
		word()
		return nil
	}
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	if c.screen.terminal {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

func (c *cli) noteVersion() {
	if running := c.client.Version(); running != "" && running != host.Version {
		c.note("cli.other-version", host.Version, running)
	}
}

// fail reports an error, and gives the exit code.
func (c *cli) fail(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	refusal, status := task.AsError(err), exitFailed
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		refusal, status = task.Refusal("usage", message.Of(err)), exitUsage
	} else if isUnreachable(refusal) {
		status = exitNotRunning
	}
	switch {
	case c.json && status == exitUsage: // scripts rely on its two fields
		_ = json.NewEncoder(c.stderr).Encode(task.Error{Code: refusal.Code, Message: refusal.Message})
	case c.json:
		_ = json.NewEncoder(c.stderr).Encode(refusal)
	case status == exitUsage:
		c.note("usage.see-help", refusal, cmd.CommandPath())
	default:
		c.note("usage.failed", refusal)
	}
	return status
}

// isUnreachable is true when there is no point in further calls.
func isUnreachable(err error) bool {
	return task.HasCode(err, task.Unavailable) || task.HasCode(err, task.Silent)
}
