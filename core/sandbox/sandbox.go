package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/message"
	"errand/core/task"
)

// Grounds is all that decides a round's sandbox.
type Grounds struct {
	Spec          task.Spec
	Folder, Cache string
	Home          host.Home
	Protected     []string // Errand's files outside its home
	Place         Place
	Agents        []AgentFiles
	Run           string // tells one run from the next
	Mountable     bool   // nothing that it starts is unconfined
	Installs      bool   // it is the setup of the user's own code
}

// Sandbox is a policy made ready for one round.
type Sandbox struct {
	Policy
	View View
	// Outer are variables for what runs beside the sandbox: the CLI, its MCP servers and granted
	// commands. Inner are for confined commands, on top of those.
	Outer, Inner map[string]string
	Traces       Traces

	grounds      Grounds
	user         user
	gitFolders   []string        // those of Open
	othersLitter map[string]bool // see expect
}

// New works out what a round may touch. env includes the task's own variables.
func New(g Grounds, env []string) (*Sandbox, error) {
	v, spec := g.Place.View, g.Spec
	s := &Sandbox{View: slices.Clone(v), Outer: map[string]string{}, Inner: map[string]string{}, grounds: g}
	s.user = user{home: v.Resolve(homeIn(env)), env: env}
	s.Policy = Policy{
		Level: cmp.Or(spec.Access, task.Workspace), Network: task.Value(spec.Network) || spec.Access == task.Full || g.Installs,
		Trust: task.Value(spec.TrustFolder), Folder: v.Resolve(g.Folder), Cache: v.Resolve(g.Cache), UserHome: s.user.home,
		Hosts: spec.Granted("host"), Commands: spec.Granted("command"), Tools: spec.Granted("tool"),
		Readable: v.Existing(g.Place.Readable...), Hidden: v.Existing(slices.Concat([]string{string(g.Home)}, g.Protected, g.Place.Hidden)...),
	}
	if g.Home != "" && s.Folder == v.Resolve(string(g.Home)) && s.Level != task.Full {
		return nil, message.Error("sandbox.in-home")
	}
	s.addPaths()
	if err := s.openCache(); err != nil {
		return nil, message.Error("sandbox.no-cache", err)
	}
	s.Traces.Record = recordOf(s.Cache)
	if g.Place.Root != "" {
		s.Root = v.Resolve(g.Place.Root)
		if s.Readable = append(s.Readable, s.Root); s.Level == task.Workspace {
			s.Open = append(s.Open, s.Root)
		}
	}
	s.addGit()
	if s.Level != task.Full {
		s.addSecrets(s.user, g.Agents, slices.AppendSeq(spec.Granted("env"), maps.Keys(spec.Env)), g.Installs)
		s.guardPath()
		return s, cmp.Or(s.hideGitCredentials(), s.guardGit())
	}
	return s, nil
}

// addPaths opens what the task allows, but nothing of Errand's own other than tasks' folders.
func (s *Sandbox) addPaths() {
	g := s.grounds
	for _, path := range g.Spec.Granted("path") {
		if path = host.ExpandUser(path); !filepath.IsAbs(path) {
			path = filepath.Join(s.Folder, path)
		}
		path = s.View.Resolve(path)
		if Inside(path, s.View.Existing(append([]string{string(g.Home)}, g.Protected...)...)...) && !Inside(path, s.View.Resolve(g.Home.Work(""))) {
			continue
		}
		// A sandbox can only open up a folder that exists. If it cannot be made, the agent's write says why.
		_ = os.MkdirAll(s.View.Real(path), 0o750)
		s.Paths = append(s.Paths, path)
	}
	if socket := s.user.paths("$SSH_AUTH_SOCK"); slices.Contains(g.Spec.Granted("env"), "SSH_AUTH_SOCK") { // of no use without it
		s.Paths = append(s.Paths, socket...)
	}
}

// agentsCode lists the folders whose programs count as the agent's. One that holds the user's home does not, or nothing would be left.
func (s *Sandbox) agentsCode() []string {
	return slices.DeleteFunc(s.Writable(), func(folder string) bool { return Inside(s.UserHome, folder) })
}

// guardPath keeps what runs beside the sandbox from finding a program that the run wrote.
func (s *Sandbox) guardPath() {
	path := host.Getenv(s.user.env, "PATH")
	writable := s.agentsCode()
	var safe, granted []string
	for _, folder := range filepath.SplitList(path) {
		holds := func(prefix string) bool {
			_, err := host.LookPath(strings.Fields(prefix)[0], s.View.Real(s.Folder), []string{"PATH=" + folder})
			_, elsewhere := host.LookPath(strings.Fields(prefix)[0], "", []string{"PATH=" + strings.Join(safe, string(filepath.ListSeparator))})
			return err == nil && elsewhere != nil
		}
		if filepath.IsAbs(folder) && !Inside(folder, writable...) && !Inside(s.View.Resolve(folder), writable...) {
			safe = append(safe, folder)
		} else if slices.ContainsFunc(s.Commands, holds) { // the user has granted one of the folder's own programs
			granted = append(granted, folder)
		}
	}
	if guarded := strings.Join(append(safe, granted...), string(filepath.ListSeparator)); guarded != path {
		s.Outer["PATH"], s.Inner["PATH"] = guarded, path
	}
}

// OuterEnv is the environment of what runs beside the sandbox.
func (s *Sandbox) OuterEnv() []string { return setAll(s.user.env, s.Outer) }

// InnerEnv is the environment of a confined command.
func (s *Sandbox) InnerEnv() []string { return s.withhold(setAll(s.user.env, s.Inner)) }

func (p Policy) withhold(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(p.Withheld, name)
	})
}

func setAll(env []string, values map[string]string) []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, name+"="+values[name])
	}
	return host.Setenv(env, entries...)
}
