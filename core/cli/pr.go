package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onRuns, 76, (*cli).pr)

func (c *cli) pr() *cobra.Command {
	var request ops.PullRequest
	cmd := &cobra.Command{
		Use: "pr NAME", Short: "Open a pull request for a result", SuggestFor: []string{"push", "mr"},
		Long: `Push a result as one commit, to a branch of its own, and open a pull request through your
gh or glab, with the report as its text. While that is open, another pr updates it.`,
		Example: "  errand pr upgrade",
	}
	declareResult(cmd, &request.Run)
	cmd.Flags().StringVar(&request.Into, "into", "", "propose it for this `BRANCH`, not for the base")
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "the commit's message; its first line is the title")
	return c.onTask(cmd, func(args []string) error {
		request.Name = args[0]
		done, err := withProgress(c, ops.ReviewPR, request)
		if err != nil {
			return err
		}
		return c.reportLandings(done, func() {})
	})
}
