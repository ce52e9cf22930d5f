// Package doctor finds out what agents need from this machine. It asks an agent CLI for nothing
// but its version: ending one while it refreshes its token can sign the user out.
package doctor

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/host"
	"errand/core/message"
	"errand/core/ops"
	"errand/core/round"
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
	profile, err := s.Profile(task.Spec{Agent: name})
	if err != nil {
		return f.Saying(message.Of(err), message.New("doctor.correct-agent", name))
	}
	title, fix := profile.Traits().Title, message.New("doctor.to-use", profile.Remedy)
	if f.Path, err = host.LookPath(profile.Command, "", env); err == nil {
		return examine(f, profile, s, env)
	}
	if _, configured := s.Agents[name]; !configured && s.Defaults.Agent != name {
		f.Level = absent
		return f.Saying(message.New("doctor.agent-absent", title), fix)
	}
	return f.Saying(message.Sentence(message.New("doctor.agent-cannot-run", title, err)), fix)
}

// examine says of an agent that was found whether it is new enough, and who would pay for it.
func examine(f ops.Finding, profile agent.Profile, s *settings.Settings, env []string) ops.Finding {
	traits := profile.Traits()
	version, err := round.CheckVersion(traits, f.Path, env)
	found := message.New("doctor.agent-at", strings.TrimSpace(traits.Title+" "+version), f.Path)
	if err != nil {
		return f.Saying(found, message.Sentence(message.Of(err)))
	}
	if to := round.BilledTo(profile, env, s.Defaults.Env); !to.IsZero() {
		found = message.Sentences(found, message.New("account.billed", traits.Title, to))
	}
	f.Level = ok
	return f.Saying(found, message.Phrase{})
}

// Sandbox says whether agents' commands and checks can be confined here.
func Sandbox(ctx context.Context, env []string) []ops.Finding {
	return []ops.Finding{findSandbox(ctx, env)}
}

func findSandbox(ctx context.Context, env []string) ops.Finding {
	f := ops.Finding{Topic: "sandbox", Level: problem, Unconfined: sandbox.Available(ctx, env) != nil}
	if _, lack := sandbox.Confiner(ctx, env); lack != nil && !f.Unconfined {
		f.Commands = lack.Commands
		return f.Saying(message.New("doctor.landlock-only", lack.Cause), message.New("doctor.to-let", lack.Fix))
	} else if lack != nil {
		if f.Commands = lack.Commands; runtime.GOOS == "windows" {
			f.Level = absent
		}
		return f.Saying(message.New("doctor.no-sandbox", task.AllowUnconfined, lack.Cause), message.New("doctor.to-confine", lack.Fix))
	}
	for _, adapter := range builtin.All {
		traits := adapter.Traits()
		own := task.Value(traits.Sandbox)
		if lack := sandbox.Lacks(ctx, env, own.Needs, own.Nests); lack != nil {
			f.Commands = lack.Commands
			return f.Saying(message.New("doctor.sandbox-lacks", traits.Title, lack.Cause), message.Sentence(lack.Fix))
		}
	}
	f.Level = ok
	return f.Saying(message.New("doctor.confined"), message.Phrase{})
}
