package cli

import (
	"github.com/spf13/cobra"

	"errand/core/autostart"
	"errand/core/ops"
	"errand/core/task"
)

var _ = register(onApp, 70, (*cli).autostart)

func (c *cli) autostart() *cobra.Command {
	return &cobra.Command{
		Use: "autostart on|off|status", Short: "Start Errand at login, or not", Example: "  errand autostart on",
		Args: cobra.MatchAll(takes(0, 1), cobra.OnlyValidArgs), ValidArgs: []string{"on", "off", "status"},
		RunE: c.verb(func(args []string) error {
			var request ops.Switch
			if len(args) > 0 && args[0] != "status" {
				request.On = new(args[0] == "on")
			}
			// A running app makes the change itself, so that its tray and board show it.
			state, err := call(c, ops.AppAutostart, request)
			if task.HasCode(err, task.Unavailable) {
				if err = nil; request.On != nil {
					err = autostart.Set(*request.On)
				}
				if err == nil {
					state.On, err = autostart.Enabled()
				}
			}
			if err != nil {
				return err
			}
			return c.print(state, func() {
				if state.On {
					c.say("cli.autostart-on")
				} else {
					c.say("cli.autostart-off")
				}
			})
		}),
	}
}
