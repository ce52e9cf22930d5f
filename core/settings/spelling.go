package settings

import (
	"maps"
	"slices"
	"strings"

	"errand/core/task"
)

// AgentNames lists the built-in agents, and then the presets.
func (s *Settings) AgentNames() []string {
	return append(slices.Clone(BuiltInAgents), slices.Sorted(maps.Keys(s.Agents))...)
}

// agentChoices names them all in a refusal.
func (s *Settings) agentChoices() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(s.AgentNames()))), ", ")
}

// AgentNamed gives an agent's own spelling of its name, which may be typed in any letter case, or as its
// product is called, with "Code" or "CLI". An unknown name stays as it is.
func (s *Settings) AgentNamed(typed string) string {
	if typed == "" || s.KnowsAgent(typed) {
		return typed
	}
	for _, suffix := range []string{"", "code", "cli"} {
		for _, name := range s.AgentNames() {
			if task.SameKey(typed, task.FoldKey(name)+suffix) {
				return name
			}
		}
	}
	return typed
}

// Respell gives a patch with its agents' names as AgentNamed spells them.
func (s *Settings) Respell(patch task.Patch) task.Patch {
	for _, field := range []string{"agent", "fallback"} {
		if typed, _ := patch[field].(string); s.AgentNamed(typed) != typed {
			patch = maps.Clone(patch)
			patch[field] = s.AgentNamed(typed)
		}
	}
	return patch
}

// respellDefaults does for the defaults and the workspaces what is done for a task.
func (s *Settings) respellDefaults() {
	respell := func(spec task.Spec) task.Spec {
		spec.Respell()
		spec.Agent, spec.Fallback = s.AgentNamed(spec.Agent), s.AgentNamed(spec.Fallback)
		return spec
	}
	s.Defaults = respell(s.Defaults)
	for name, workspace := range s.Workspaces {
		s.Workspaces[name] = respell(workspace)
	}
}
