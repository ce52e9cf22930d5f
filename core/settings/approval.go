package settings

import (
	"reflect"
	"slices"

	"errand/core/task"
)

// harmless are the fields that an assistant may set to anything. A field that is neither here
// nor in harmlessIf needs approval, so a new one does until someone has thought about it.
var harmless = []string{
	"name", "title", "description", "prompt", "cron", "every", "at", "timezone", "missed", "after",
	"timeout", "deadline", "priority", "difficulty", "maxAttempts", "model", "effort", "memory", "keepChildren",
	"maxRounds", "maxUnblocks", "maxUnreachable", "stallAfter", "stallThreshold", "notify", "autoArchive",
}

// harmlessIf says, for the fields where that depends on the value, whether spec's is harmless.
// usual is what the user's defaults give every task in that place.
func (s *Settings) harmlessIf(spec, usual *task.Spec) map[string]bool {
	levels := []string{task.ReadOnly, task.Workspace, task.Full}
	_, inWorkspace := s.Workspaces[spec.Workdir]
	return map[string]bool{
		"workdir":     inWorkspace,
		"agent":       slices.Contains(BuiltInAgents, spec.Agent),
		"fallback":    slices.Contains(BuiltInAgents, spec.Fallback),
		"session":     spec.Session == "new" || spec.Session == "continue",
		"access":      slices.Index(levels, spec.Access) <= slices.Index(levels, usual.Access),
		"network":     !task.Value(spec.Network) || task.Value(usual.Network),
		"trustFolder": !task.Value(spec.TrustFolder) || task.Value(usual.TrustFolder),
		"worktree":    task.Value(spec.Worktree) || !task.Value(usual.Worktree),
		"base":        spec.Base == usual.Base,
		"budget":      usual.Budget == "" || spec.Budget == usual.Budget,
	}
}

// NeedsApproval says why a task from an assistant may not run unasked, or gives "" if it
// may: it is a prompt with no more rights than the user's defaults give every task there.
func (s *Settings) NeedsApproval(spec task.Spec) string {
	usual := s.Resolve(task.Spec{Workdir: spec.Workdir}, "")
	passes := s.harmlessIf(&spec, &usual)
	for _, f := range task.Fields() {
		v := f.In(&spec)
		isSet := !v.IsZero() && (v.Kind() != reflect.Slice && v.Kind() != reflect.Map || v.Len() > 0)
		if isSet && !slices.Contains(harmless, f.Name) && !passes[f.Name] {
			return concern(f)
		}
	}
	return ""
}

func concern(f task.Field) string {
	switch f.Name {
	case "command":
		return "it runs a command"
	case "check", "onlyIf", "setup":
		return "it runs a shell line"
	case "env":
		return "it sets environment variables"
	case "cli", "agent", "fallback":
		return "it chooses the program that runs"
	case "webhook":
		return "it calls a webhook"
	case "workdir":
		return "its folder is not a workspace"
	case "access", "allow", "network", "trustFolder":
		return "it asks for more than the default access"
	case "session":
		return "it resumes another session"
	case "worktree", "budget":
		return "it sets aside a default worktree or budget"
	}
	return "it sets " + f.Key
}
