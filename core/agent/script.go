package agent

import _ "embed" // for the script

//go:embed paths.js
var pathsScript string

// Guard completes a script that is loaded into a CLI whose file tools run outside the sandbox. The
// script finds what it is given in "errand", and has the functions of paths.js.
func (r Request) Guard(given Object, script string) string {
	given["rules"] = r.Policy.Rules()
	return "const errand = " + Encode(given) + ";\n" + pathsScript + script
}
