// Errand runs coding agents and commands unattended. This file is built twice: as errand,
// which needs no GUI library, and with the desktop tag as errand-desktop.
package main

import (
	"os"

	"errand/core/agent/codex"
	"errand/core/cli"
	_ "errand/core/front/first"
	"errand/core/round"
	"errand/core/supervisor"
	"errand/tray"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	switch {
	case len(args) == 2 && args[0] == "__supervise":
		return supervisor.Main(round.Watch)
	case len(args) > 2 && args[0] == codex.RulesWord:
		return codex.RulesHook(args[1], args[2:])
	case tray.Available && (len(args) == 0 || args[0] == "--hidden"):
		return tray.Main(args)
	}
	return cli.Main(args)
}
