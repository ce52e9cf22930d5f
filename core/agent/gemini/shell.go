package gemini

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/sandbox"
)

// shellScript stands in for bash, which Gemini CLI looks up on its PATH. It takes the model's
// command out of the lines that are put round it, and tells of a failure, which the stream does not.
const shellScript = `#!/bin/sh
case $GEMINI_CLI_IN_SHELL$2 in
1* | 'shopt -u '*) [ "$1" = -c ] || { PATH=%[2]s; exec bash "$@"; } ;;
*) PATH=%[2]s; exec bash "$@" ;;
esac
line=${2#*"_bgpids_file\"' EXIT
"}
%[1]s "${line%%'
)
__code=$?
exit $__code'}" && exit
code=$?
printf '\n%[3]s%%s\n' $code
exit $code
`

const failureMark = "errand: exit code "

// confineCommands tells the preloaded script how to let commands run. Only that script widens the
// flags, once the stand-in is first on the PATH, so no command runs where it was not loaded.
func confineCommands(r agent.Request, call *agent.Invocation) agent.Object {
	path := sandbox.Quote(r.Shell.Path)
	script := call.File(r, filepath.Join("bin", "bash"), fmt.Sprintf(shellScript, r.Shell.Line(), path, failureMark))
	// In every other mode it turns down "rm -rf", "ln -s" and the like, whatever its rules say.
	unasked := !r.Attended && !slices.Contains(r.Args, "--approval-mode") && !readSettings(r).forbidsYolo()
	return agent.Object{"script": script, "policy": call.File(r, "gemini-commands.toml", commandPolicy(unasked)), "unasked": unasked}
}

// commandPolicy adds commands, and takes back what else the mode would add.
func commandPolicy(unasked bool) string {
	const rule = "[[rule]]\ndecision = %q\npriority = 0\ntoolName = %q\n%s\n"
	if !unasked {
		return fmt.Sprintf(rule, "allow", "run_shell_command", "allowRedirection = true\nallowCommandSubstitution = true")
	}
	return fmt.Sprintf(rule, "deny", "*", `mcpName = "*"`) + fmt.Sprintf(rule, "deny", "discovered_tool_*", "")
}

// commandFailed reads what shellScript adds.
func commandFailed(output string) bool {
	output = strings.TrimSpace(output)
	return strings.HasPrefix(output[strings.LastIndexByte(output, '\n')+1:], failureMark)
}
