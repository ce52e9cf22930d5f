package supervisor

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"errand/core/host"
)

// After a fetch, pull or commit, git may go into the background to repack. Ended with the
// job's other leftovers, it would leave a half-written pack each time and never be done.

// withGitInForeground has git do its upkeep before it returns, which also holds inside a
// sandbox that ends with its command. The variable is the one that "git -c" sets. Those
// named GIT_CONFIG_KEY_n would be taken for secrets and dropped, and git would then not start.
func withGitInForeground(env []string) []string {
	const name = "GIT_CONFIG_PARAMETERS"
	return host.Setenv(env, strings.TrimSpace(name+"='gc.autoDetach=false' 'maintenance.autoDetach=false' "+host.Getenv(env, name)))
}

// isUpkeep knows git's automatic upkeep by its arguments.
func isUpkeep(args []string) bool {
	return len(args) > 0 && filepath.Base(args[0]) == "git" && slices.Contains(args, "--auto") &&
		(slices.Contains(args, "gc") || slices.Contains(args, "maintenance"))
}

// awaitUpkeep waits, within the round's limits, for upkeep that went into the background all
// the same: a push to a local repository drops the variable, and so does "env -i".
// It is true if a request ended the wait.
func (r *round) awaitUpkeep(j *job, began time.Duration) (asked bool) {
	for j.hasUpkeep() {
		if _, left := r.nextLimit(began); left <= 0 {
			return false
		}
		select {
		case <-r.requests:
			return true
		case <-time.After(100 * time.Millisecond):
		}
	}
	return false
}
