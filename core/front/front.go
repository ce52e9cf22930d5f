// Package front has the running app carry out a quick command, and prints what that says.
// It knows no verb: the app runs the same code that this program would, already warm.
package front

import (
	"errors"
	"slices"
)

// Path is the app's route for commands.
const Path = "/command"

// MaxRequest is small enough to be sent without waiting for the app.
const MaxRequest = 32 << 10

// Verbs are those that the app may be asked for. It can still decline any one command.
var Verbs = []string{
	"add", "archive", "config", "diff", "digest", "edit", "export", "logs", "ls", "next", "pause", "queue", "report",
	"restore", "resume", "review", "rm", "run", "runs", "show", "skip", "status", "stop", "unskip",
}

// Unfinished is a call that Try gave up on. It may have had its effect, so the full program must
// see it out, and not run the command again.
var Unfinished *Call

// Try is done if the app has carried out the command.
func Try(args []string) (status int, done bool) {
	if len(args) == 0 || !slices.Contains(Verbs, args[0]) {
		return 0, false
	}
	from := send(args)
	if from == nil {
		return 0, false
	}
	call := &Call{from: from, buffer: make([]byte, 128<<10)}
	status, err := call.Print()
	if err != nil && !errors.Is(err, ErrDeclined) {
		Unfinished = call
	}
	return status, err == nil
}
