package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"errand/core/app"
	"errand/core/host"
	"errand/core/task"
)

var _ = register(onApp, 20, (*cli).serve)

func (c *cli) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the scheduler without a desktop", Args: takes(0, 0), SuggestFor: []string{"daemon", "server"},
		Long: `Run the scheduler in the foreground, without tray or board. Its first line is {"ready":true,"port":N}.
Ctrl-C ends it. Running work carries on, and the next start picks it up.`,
		Example: "  errand serve\n  ERRAND_HOME=/srv/errand errand serve --port 0",
	}
	port := cmd.Flags().Int("port", 0, "listen on port `N` instead of the one in the settings; 0 picks one")
	cmd.RunE = c.verb(func([]string) error {
		if *port < 0 || *port > 65535 {
			return misuse("usage.bad-port")
		}
		if !cmd.Flags().Changed("port") {
			port = nil
		}
		ctx, restore := signal.NotifyContext(c.ctx, os.Interrupt, syscall.SIGTERM)
		defer restore()
		running, err := app.Start(app.Options{Home: c.home, Port: port, Commands: InApp, Ready: c.sayReady})
		if errors.Is(err, host.ErrRunning) {
			return task.Refuse(task.Conflict, "usage.already-running", c.home)
		} else if err != nil {
			return err
		}
		defer running.Close()
		if c.screen.terminal {
			c.note("cli.serving", c.home)
		}
		select {
		case <-ctx.Done():
			restore() // a second signal ends the process at once
		case <-running.Done():
		}
		return nil
	})
	return cmd
}

func (c *cli) sayReady(port int) {
	c.line(fmt.Sprintf(`{"ready":true,"port":%d}`, port))
	_ = c.out.Flush() // nobody need be listening
}
