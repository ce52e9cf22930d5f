package sandbox

import "slices"

// AgentFiles says where an agent CLI keeps things. Each is a list of places parted by spaces, in which
// ~, a variable, $config, $data, $support and a * are filled in, and $agent is the home.
type AgentFiles struct {
	Home     string // the first that is set
	Stores   string // its sign-in and history, which are hidden
	Settings string // hidden if they hold a secret, as for an MCP server
}

// otherAgents are the lists of MCP servers of programs that Errand does not run.
const otherAgents = `~/.mcp.json ~/.cursor/mcp.json`

func (u user) agentSecrets(agents []AgentFiles) (found []string) {
	for _, files := range append(slices.Clip(agents), AgentFiles{Settings: otherAgents}) {
		u.agent = files.Home
		found = slices.Concat(found, u.paths(files.Stores), slices.DeleteFunc(u.paths(files.Settings), func(path string) bool {
			return !slices.ContainsFunc(setting().FindAllStringSubmatch(readSmall(path), -1), func(m []string) bool {
				return m[1] != "env_key" && IsSecret("_"+m[1], m[2]) // which only names a variable
			})
		}))
	}
	return found
}

// HomeOf gives a CLI's own folder.
func (s *Sandbox) HomeOf(files AgentFiles) string { return s.user.first(files.Home) }

// WithholdSecrets keeps from commands the secrets among the variables that a CLI sets by itself.
func (s *Sandbox) WithholdSecrets(variables map[string]string) {
	for name, value := range variables {
		if _, own := s.grounds.Spec.Env[name]; IsSecret(name, value) && !own && !slices.Contains(s.grounds.Spec.Granted("env"), name) {
			s.Withheld = append(s.Withheld, name)
		}
	}
	s.Withheld = slices.Compact(slices.Sorted(slices.Values(s.Withheld)))
}

// Hide hides a path, even one that is yet to be made, unless the task allows it by name.
func (s *Sandbox) Hide(path string) {
	if path = View(nil).Resolve(path); !slices.Contains(s.Paths, path) {
		s.Hidden = append(s.Hidden, path)
	}
}

// Homes gives the user's folder and a CLI's own, as a run with this environment would have them.
func Homes(files AgentFiles, env []string) (users, own string) {
	u := user{home: homeIn(env), env: env}
	return u.home, u.first(files.Home)
}
