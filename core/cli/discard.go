package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onRuns, 78, (*cli).discard)

func (c *cli) discard() *cobra.Command {
	var run int64
	cmd := &cobra.Command{
		Use: "discard NAME...", Short: "Drop results and their branches", Args: takes(0, anyNumber), SuggestFor: []string{"drop", "reject"},
		Long:    "Drop results and their branches. For 30 days, errand undo brings one back.",
		Example: "  errand discard upgrade",
	}
	declareResult(cmd, &run)
	return c.onTask(cmd, func(names []string) error {
		chosen, err := choice(names, run)
		if err != nil {
			return err
		} else if len(chosen.Results) == 0 {
			return misuse("landing.name-one")
		}
		done, err := call(c, ops.ReviewDiscard, chosen)
		if err != nil {
			return err
		}
		return c.reportLandings(done, func() {
			if last := done.Results[len(done.Results)-1]; last.Outcome == "discarded" {
				c.say("review.bring-back", command("undo", last.Task, "--run", fmt.Sprint(last.Run)))
			}
		})
	})
}
