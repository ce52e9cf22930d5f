package sandbox

import "os"

// helperWord, as the first argument, has this program do one small job for a sandbox.
const helperWord = "__sandbox"

// helper gives the start of a command line for such a job.
func helper(job string, args ...string) []string {
	self, _ := os.Executable() // an empty name is reported when it is started
	return append([]string{self, helperWord, job}, args...)
}
