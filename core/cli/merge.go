package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"errand/core/message"
	"errand/core/ops"
)

var _ = register(onRuns, 74, (*cli).merge)

func (c *cli) merge() *cobra.Command {
	var request ops.Merge
	var run int64
	cmd := &cobra.Command{
		Use: "merge NAME...", Short: "Check results together and land them on their branch", Args: takes(0, anyNumber), SuggestFor: []string{"land", "accept"},
		Long: `Stack the results on their base's branch in a private copy, run each check once, and give
the branch one commit for each that passes. A result that conflicts, or fails on the new base,
goes back to its agent. It exits with 1 if one that was tried did not land. Nothing is pushed.
Ctrl+C stops it: what has not landed by then waits as before.`,
		Example: "  errand merge upgrade tidy\n  errand merge --all",
	}
	declareResult(cmd, &run)
	cmd.Flags().BoolVar(&request.All, "all", false, "every result that ended done and has no warning")
	cmd.Flags().StringVar(&request.Into, "into", "", "land on this `BRANCH`, not on the base")
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "the commit's message, for one result")
	return c.onTask(cmd, func(names []string) (err error) {
		if request.Choice, err = choice(names, run); err != nil {
			return err
		} else if request.All == (len(request.Results) > 0) {
			return misuse("review.names-or-all")
		}
		defer c.stopOnInterrupt(request.Choice)()
		done, err := withProgress(c, ops.ReviewMerge, request)
		if err != nil {
			return err
		}
		return c.reportLandings(done, func() {
			if len(done.Results) == 0 {
				c.say("review.none")
			} else if len(done.Results) > 1 {
				landed := slices.DeleteFunc(slices.Clone(done.Results), func(l ops.Landing) bool { return l.Outcome != "landed" })
				c.line("")
				c.say("review.landed", len(landed), len(done.Results))
			}
		})
	})
}

// stopOnInterrupt has Ctrl+C stop the merge, which runs in the app. A second one ends only this program.
func (c *cli) stopOnInterrupt(chosen ops.Choice) (restore func()) {
	interrupted, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt)
	forget := context.AfterFunc(interrupted, func() {
		restoreSignals()
		if !c.json {
			c.note("review.stopping")
		}
		_, _ = ops.ReviewStop.Call(c.ctx, c.client, chosen) // the merge itself says what is wrong
	})
	return func() {
		forget()
		restoreSignals()
	}
}

// withProgress makes a long call, and meanwhile says on standard error what landing is at.
func withProgress[Request any](c *cli, op ops.Op[Request, ops.Landings], request Request) (done ops.Landings, err error) {
	if c.json {
		return call(c, op, request)
	}
	calling, ended := context.WithCancel(c.ctx)
	go func() {
		done, err = call(c, op, request)
		ended()
	}()
	var said []string
	for ticks := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-calling.Done():
			return done, err
		case <-ticks:
		}
		progress, _ := ops.ReviewProgress.Call(calling, c.client, ops.None{}) // the call itself says what is wrong
		var now []string
		for _, step := range progress.Steps {
			if now = append(now, step.Message); !slices.Contains(said, step.Message) {
				c.note("common.plain", message.Plain(cleanLine(c.in(step.Phrase))))
			}
		}
		said = now
	}
}
