package cli

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"errand/core/attach"
	"errand/core/ops"
)

var _ = register(onRuns, 95, (*cli).attach)

func (c *cli) attach() *cobra.Command {
	var ref ops.RunRef
	cmd := &cobra.Command{
		Use: "attach NAME", Short: "Take an agent's session over, in this terminal", SuggestFor: []string{"takeover", "enter"},
		Long: `Open the session of the task's live or latest run in the agent's own program, in the run's folder and sandbox.
A live round is ended first. When you leave, the check runs, and what you changed joins the run's result.`,
		Example: "  errand attach nightly",
	}
	declareRun(cmd, &ref.Run)
	return c.onTask(cmd, func(args []string) error {
		input := int(os.Stdin.Fd())
		modes, err := term.GetState(input)
		if err != nil || !c.screen.terminal || c.json {
			return misuse("steering.needs-terminal", command("reply", args[0]))
		}
		ref.Name = args[0]
		c.note("steering.opening", ref.Name)
		session, err := call(c, ops.RunAttach, ref)
		if err != nil {
			return err
		}
		failed, err := attach.Run(c.ctx, session)
		_ = term.Restore(input, modes) // a program that was ended has not
		if err != nil {
			return err
		}
		if failed { // the run may go on by itself
			c.note("steering.cli-failed", command("logs", "-f", ref.Name))
			return exitStatus(exitFailed)
		}
		c.note("steering.collecting")
		run, err := persist(c, ops.RunWait, ops.RunRef{Run: session.Run})
		if err == nil {
			c.sayRun(&run)
		}
		return err
	})
}
