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

// errLocal is what a verb meets, inside the app, when it turns to the caller's input. No verb changes anything before that.
var errLocal = errors.New("only the caller can run this command")

// localFlags make a verb read a file, or take its time.
var localFlags = []string{"file", "wait", "follow", "dry-run"}

// InApp implements api.Commands. It leaves help, and mistakes in a command's form, to the caller.
func InApp(ctx context.Context, app api.App, request front.Request, reply io.Writer) bool {
	if !sharesZone(request) {
		return false
	}
	input := new(noInput)
	c := &cli{
		ctx: ctx, client: app, inApp: true, now: time.Now(), dir: request.Dir, getenv: request.Getenv,
		stdin: input, out: bufio.NewWriterSize(front.Stdout.In(reply), 16<<10), stderr: front.Stderr.In(reply),
		screen: newScreen(request.Columns, request.Getenv),
	}
	verb := verbsByName()[request.Args[0]](c)
	c.declareJSON(verb)
	if verb.ParseFlags(request.Args[1:]) != nil || slices.ContainsFunc(localFlags, verb.Flags().Changed) {
		return false
	}
	(&cobra.Command{Use: "errand"}).AddCommand(verb)
	args := verb.Flags().Args()
	if verb.ValidateArgs(args) != nil || verb.ValidateRequiredFlags() != nil || verb.ValidateFlagGroups() != nil {
		return false
	}
	err := verb.RunE(verb, args)
	if input.wanted {
		return false
	}
	front.End(reply, c.finish(verb, err))
	return true
}

type noInput struct{ wanted bool }

func (n *noInput) Read([]byte) (int, error) {
	n.wanted = true
	return 0, errLocal
}

// sharesZone is true if the app would word a time as the caller does. Go keeps the first zone
// that it saw, so that ends when the system's zone changes.
func sharesZone(request front.Request) bool {
	theirs, theySet := request.LookupEnv("TZ")
	if ours, set := os.LookupEnv("TZ"); ours != theirs || set != theySet {
		return false
	}
	now := time.Now()
	for _, at := range []time.Time{now, now.AddDate(0, 6, 0)} {
		if at.Format("MST-0700") != at.In(host.Zone()).Format("MST-0700") {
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
	err := c.connect()
	if err == nil {
		status, err = api.NewClient(c.home).Await(c.ctx, call)
	}
	if errors.Is(err, front.ErrDeclined) {
		c.client = nil
		return 0, false
	} else if err != nil {
		c.json = asksForJSON(args)
		status = c.fail(nil, err)
	}
	return status, true
}
