package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"errand/core/ops"
	"errand/core/settings"
)

var _ = register(onApp, 65, (*cli).signedIn)

func (c *cli) signedIn() *cobra.Command {
	return &cobra.Command{
		Use: "signed-in [AGENT]", Short: "Say that an agent is signed in again, so that its runs go on", Args: takes(0, 1), SuggestFor: []string{"login"},
		Long:    "After a run has failed as auth, that agent's other runs wait. Sign in with the agent's own command, or add credit,\nand then say so here. The waiting runs go on, and the tasks that failed are queued again.",
		Example: "  errand signed-in\n  errand signed-in " + settings.BuiltInAgents[0],
		RunE: c.verb(func(args []string) error {
			return ask(c, ops.AgentResume, ops.AgentRef{Agent: strings.Join(args, "")}, func(resumed ops.Resumed) {
				if len(resumed.Agents) == 0 {
					c.say("account.none-waited")
				}
				for _, name := range resumed.Agents {
					c.say("account.resumed", name)
				}
				for _, name := range resumed.Requeued {
					c.say("account.requeued", name)
				}
			})
		}),
	}
}
