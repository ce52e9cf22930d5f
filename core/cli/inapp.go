package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"errand/core/api"
	"errand/core/front"
	"errand/core/host"
)

var errLocal = errors.New("only the caller can run this command")

// needCaller comes before a verb turns to the caller's input or files, and before it has changed or printed
// anything. Inside the app it fails, and the command is left to the caller.
func (c *cli) needCaller() error {
	if c.declined = c.inApp; c.declined {
		return errLocal
	}
	return nil
}

// localFlags make a verb read a file, or take its time.
var localFlags = []string{"file", "wait", "follow", "dry-run"}

// InApp implements api.Commands. It leaves help, and mistakes in a command's form, to the caller.
func InApp(ctx context.Context, app api.App, request front.Request, reply io.Writer) bool {
	if !sharesZone(request) {
		return false
	}
	c := &cli{
		ctx: ctx, client: app, inApp: true, now: time.Now(), dir: request.Dir, getenv: request.Getenv,
		out: bufio.NewWriterSize(front.Stdout.In(reply), 16<<10), stderr: front.Stderr.In(reply),
		screen: newScreen(request.Columns, request.Getenv),
	}
	verb, rest := verbsByName()[request.Args[0]](c), request.Args[1:]
	c.declareJSON(verb)
	(&cobra.Command{Use: "errand"}).AddCommand(verb)
	if verb.HasSubCommands() {
		verb, rest, _ = verb.Find(rest) // a wrong word is left among the arguments
	}
	if verb.ParseFlags(rest) != nil || slices.ContainsFunc(localFlags, verb.Flags().Changed) {
		return false
	}
	args := verb.Flags().Args()
	if verb.ValidateArgs(args) != nil || verb.ValidateRequiredFlags() != nil || verb.ValidateFlagGroups() != nil {
		return false
	}
	err := verb.RunE(verb, args)
	if c.declined {
		return false
	}
	front.End(reply, c.finish(verb, err))
	return true
}

// sharesZone is true if the app would word a time as the caller does. Go keeps the first zone
// that it saw, so that ends when the system's zone changes.
func sharesZone(request front.Request) bool {
	theirs, theySet := request.LookupEnv("TZ")
	if ours, set := os.LookupEnv("TZ"); ours != theirs || set != theySet {
		return false
	}
	now, zone := time.Now(), host.Zone()
	for _, at := range []time.Time{now, now.AddDate(0, 6, 0)} {
		if at.Format("MST-0700") != at.In(zone).Format("MST-0700") {
			return false
		}
	}
	return true
}

var verbsByName = sync.OnceValue(func() map[string]func(*cli) *cobra.Command {
	byName := map[string]func(*cli) *cobra.Command{}
	for _, r := range registered {
		byName[r.build(&cli{inApp: true}).Name()] = r.build
	}
	return byName
})

// awaitApp sees out a command that the app was already given. It is not done if the app declines after all.
func (c *cli) awaitApp(call *front.Call, args []string) (status int, done bool) {
	home, err := host.FindHome()
	if err == nil {
		status, err = api.NewClient(home).Await(c.ctx, call)
	}
	if errors.Is(err, front.ErrDeclined) {
		return 0, false
	} else if err != nil {
		c.json = asksForJSON(args)
		status = c.fail(nil, err)
	}
	return status, true
}
