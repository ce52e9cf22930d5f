package sandbox

import (
	"cmp"

	"errand/core/host"
)

// Homes gives the user's folder and a CLI's own, as a run with this environment would have them.
func Homes(files AgentFiles, env []string) (users, own string) {
	u := user{home: cmp.Or(host.Getenv(env, "HOME"), host.ExpandUser("~")), env: env}
	return u.home, u.first(files.Home)
}
