package opencode

import (
	_ "embed" // for the script
	"path/filepath"
	"slices"

	"errand/core/agent"
)

//go:embed guard.mjs
var guardScript string

// guardRefusal begins the error with which that script turns a file tool down.
const guardRefusal = "Errand refuses access to "

// confineCommands has commands run in Errand's sandbox. A command can make a link, and OpenCode's
// file tools go by a path's spelling, so a plugin holds those to the policy. Only that plugin lifts
// the rule against commands, so none runs where it was not loaded.
func confineCommands(r agent.Request, call *agent.Invocation, config agent.Object) {
	config["shell"] = call.File(r, filepath.Join("bin", "bash"), "#!/bin/sh\n[ \"$1\" = -c ] || shift\nexec "+r.Shell.Line()+" \"$2\"\n")
	own := []string{r.Home, filepath.Join(dataFolder(r), "tool-output"), filepath.Join(r.UserHome, ".claude", "skills"), filepath.Join(r.UserHome, ".agents", "skills")}
	for i, folder := range own {
		own[i] = r.View.Resolve(folder)
	}
	given := agent.Object{
		"folder": r.Folder, "reach": slices.Concat([]string{r.Folder, r.Root}, r.Writable(), r.Readable, own),
		"shell": config["shell"], "refusal": guardRefusal,
	}
	addPlugin(config, call.File(r, "guard.mjs", r.Guard(given, guardScript)))
}
