package gemini

import (
	_ "embed" // for the script
	"strconv"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

//go:embed preload.cjs
var preloadScript string

// unguarded is what the script leaves with, if it cannot keep the file tools from something hidden.
const unguarded = "errand: file tools unguarded"

// preload has the user's programs that Gemini CLI starts go through r.Beside, and its commands through r.Shell.
// It holds the file tools to the policy and, unattended, has it say why each answer ended.
func preload(r agent.Request, call *agent.Invocation) {
	own := r.Getenv("NODE_OPTIONS")
	given := agent.Object{"nodeOptions": own, "streams": !r.Attended}
	if r.Level != task.Full {
		given["files"] = agent.Object{"folders": append(r.Writable(), r.Ancestry()[0]), "exposed": agent.SearchesSecrets(r.Policy), "unguarded": unguarded}
	}
	if r.Beside != nil {
		given["folders"], given["server"], given["hook"] = r.Beside.Code, r.Beside.Start(sandbox.Server), r.Beside.Start(sandbox.Hook)
	}
	if r.Shell != nil {
		given["commands"] = confineCommands(r, call)
	}
	script := call.File(r, "preload.cjs", r.Guard(given, preloadScript))
	call.Env["NODE_OPTIONS"] = strings.TrimSpace(own + " --require " + strconv.Quote(script))
}
