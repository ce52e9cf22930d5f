// Package doctor finds out what agents need from this machine. It never runs an agent
// CLI: ending one while it refreshes its token can sign the user out.
package doctor

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/sandbox"
	"errand/core/settings"
	"errand/core/task"
)

const (
	ok      = "ok"
	absent  = "absent"
	problem = "problem"
)

// Agents looks for the built-in agents and every preset on env's PATH.
func Agents(s *settings.Settings, env []string) []ops.Finding {
	names := slices.Clone(settings.BuiltInAgents)
	for _, name := range slices.Sorted(maps.Keys(s.Agents)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var findings []ops.Finding
	for _, name := range names {
		findings = append(findings, findAgent(name, s, env))
	}
	return findings
}

func findAgent(name string, s *settings.Settings, env []string) ops.Finding {
	f := ops.Finding{Topic: name, Level: problem, IsAgent: true}
	profile, err := agent.Resolve(task.Spec{Agent: name}, s)
	if err != nil {
		f.Message, f.Fix = err.Error(), "Correct agents."+name+" in the settings."
		return f
	}
	title := profile.Traits().Title
	if f.Path, err = host.LookPath(profile.Command, "", env); err == nil {
		f.Level, f.Message = ok, title+" is at "+f.Path+"."
		return f
	}
	f.Message, f.Fix = title+" cannot run: "+strings.TrimSuffix(err.Error(), ".")+".", "To use it, "+profile.Remedy()+"."
	if _, configured := s.Agents[name]; !configured && s.Defaults.Agent != name {
		f.Level, f.Message = absent, title+" was not found on the PATH that Errand sees."
	}
	return f
}

// Sandbox says whether agents' commands and checks can be confined here.
func Sandbox(ctx context.Context, env []string) []ops.Finding {
	f := ops.Finding{Topic: "sandbox", Level: problem}
	_, err := sandbox.Confiner(ctx, env)
	f.Unconfined = sandbox.Available(ctx, env) != nil
	switch {
	case err != nil && !f.Unconfined:
		f.Message, f.Fix = "Checks are confined by Landlock, but agents may be unable to run commands: "+err.Cause+".", "To let them, "+err.Fix+"."
	case err != nil:
		f.Message = "An agent's check runs only with `allow: " + task.AllowUnconfined + "`, and agents may be unable to run commands: " + err.Cause + "."
		f.Fix = "To confine them, " + err.Fix + "."
		if runtime.GOOS == "windows" {
			f.Level = absent
		}
	case sandbox.ForClaude(ctx, env) != nil:
		f.Message, f.Fix = "Claude Code cannot run commands in its sandbox, because socat is not installed.", "Install the package socat."
	default:
		f.Level, f.Message = ok, "Agents' commands and checks can be confined."
	}
	return []ops.Finding{f}
}
