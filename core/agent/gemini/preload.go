package gemini

import (
	_ "embed" // for the script
	"strconv"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

//go:embed preload.cjs
var preloadScript string

// preload has the user's programs that Gemini CLI starts go through r.Beside, and its commands through r.Shell.
func preload(r agent.Request, call *agent.Invocation) {
	own := r.Getenv("NODE_OPTIONS")
	given := agent.Object{"nodeOptions": own}
	if r.Beside != nil {
		given["folders"], given["server"], given["hook"] = r.Beside.Code, r.Beside.Start(sandbox.Server), r.Beside.Start(sandbox.Hook)
	}
	if r.Shell != nil {
		given["commands"] = confineCommands(r, call)
	}
	script := call.File(r, "preload.cjs", "const errand = "+agent.Encode(given)+";\n"+preloadScript)
	call.Env["NODE_OPTIONS"] = strings.TrimSpace(own + " --require " + strconv.Quote(script))
}
