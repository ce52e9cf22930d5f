package notify

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"errand/core/host"
	"errand/core/message"
	"errand/core/receiver"
	"errand/core/report"
	"errand/core/task"
)

const (
	commandLimit = 30 * time.Second
	inputLimit   = 64 << 10
)

// runCommand gives the message on standard input. Nothing from a job becomes part of the line.
func (c channels) runCommand(ctx context.Context, line string, n task.Notice, m receiver.Message) Receipt {
	env, ok := c.engine.Env(ctx)
	if !ok {
		return Receipt{Status: Unanswered}
	}
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	argv := host.ShellCommand(line)
	cmd := host.Command(ctx, argv[0], argv[1:]...)
	host.EndWithChildren(cmd)
	var said tail
	cmd.Dir, cmd.Env = host.ExpandUser("~"), host.Setenv(env, variables(n, m)...)
	cmd.Stdin = strings.NewReader(m.Whole(inputLimit, func(text string) string { return text + "\n" }))
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it has left something running
		return Receipt{Status: Delivered}
	case ctx.Err() != nil:
		return Receipt{Unanswered, message.New("channel.no-answer", commandLimit.String())}
	default:
		cause := message.Of(err)
		if code := cmd.ProcessState.ExitCode(); code > 0 {
			cause = message.New("report.exit-code", code)
		}
		return Receipt{Refused, message.Clauses(cause, quote(report.LastLines(string(said), 1)))}
	}
}

func variables(n task.Notice, m receiver.Message) []string {
	run := ""
	if n.Run != 0 {
		run = strconv.FormatInt(n.Run, 10)
	}
	return []string{
		"ERRAND_NOTICE=" + n.Kind, "ERRAND_NOTICE_TITLE=" + inert(m.Heading()), "ERRAND_NOTICE_TASK=" + inert(n.Task),
		"ERRAND_NOTICE_RUN=" + run, "ERRAND_NOTICE_STATE=" + string(n.State),
	}
}

// inert is for cmd.exe, which reads a variable's value as part of the line.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if runtime.GOOS == "windows" && strings.ContainsRune(`&|<>^%"()`, r) {
			return ' '
		}
		return r
	}, text)
}

// tail keeps the last few kilobytes that are written to it.
type tail []byte

func (t *tail) Write(more []byte) (int, error) {
	*t = append(*t, more...)
	*t = (*t)[max(0, len(*t)-4096):]
	return len(more), nil
}
