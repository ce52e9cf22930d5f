// Package attach runs an agent's session in the terminal of the process that calls it.
package attach

import (
	"context"
	"os"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/ops"
	"errand/core/round"
	"errand/core/supervisor"
	"errand/core/task"
)

// ofTerminal are the starts of the variables that describe a terminal. The rest are the run's.
var ofTerminal = []string{"TERM", "COLORTERM=", "NO_COLOR=", "LANG=", "LC_", "TMUX", "KITTY_", "WT_SESSION=", "VTE_VERSION="}

// Run returns once the user has left the session, or the terminal is gone. failed says that the CLI exited with an error.
func Run(ctx context.Context, s ops.Session) (failed bool, err error) {
	env := s.Env
	for _, entry := range os.Environ() {
		if slices.ContainsFunc(ofTerminal, func(start string) bool { return strings.HasPrefix(entry, start) }) {
			env = host.Setenv(env, entry)
		}
	}
	result, err := supervisor.Attend(ctx, s.Round, supervisor.Spec{Argv: s.Argv, Dir: s.Folder, Watch: []byte(s.Watch)}, env, round.Watch)
	return result.Cause == "" && task.Value(result.ExitCode) != 0, err
}
