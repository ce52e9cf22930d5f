package gemini

import (
	_ "embed" // for the script
	"strconv"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

//go:embed beside.cjs
var besideScript string

// guardPrograms has the user's programs that Gemini CLI starts go through r.Beside.
func guardPrograms(r agent.Request, call *agent.Invocation) {
	own := r.Getenv("NODE_OPTIONS")
	given := agent.Object{"nodeOptions": own, "folders": r.Beside.Code, "server": r.Beside.Start(sandbox.Server), "hook": r.Beside.Start(sandbox.Hook)}
	script := call.File(r, "beside.cjs", "const errand = "+agent.Encode(given)+";\n"+besideScript)
	call.Env["NODE_OPTIONS"] = strings.TrimSpace(own + " --require " + strconv.Quote(script))
}
