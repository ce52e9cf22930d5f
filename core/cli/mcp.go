package cli

import (
	"github.com/spf13/cobra"

	"errand/core/mcp"
	"errand/core/settings"
)

var _ = register(onApp, 110, (*cli).mcp)

func (c *cli) mcp() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve Errand's tools to an assistant, over MCP", Args: takes(0, 0),
		Long:    "Speak the Model Context Protocol on standard input and output. An assistant starts this; you only register it.",
		Example: "  " + settings.BuiltInAgents[0] + " mcp add errand -- errand mcp",
		RunE:    c.verb(func([]string) error { return mcp.Serve(c.ctx, c.client) }),
	}
}
