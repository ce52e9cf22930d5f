package settings

import (
	"reflect"
	"slices"

	"errand/core/message"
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
		"land":        spec.Land == task.LandReview,
		"base":        spec.Base == usual.Base,
		"budget":      usual.Budget == "" || spec.Budget == usual.Budget,
	}
}

// WhyApprove says why a task from an assistant may not run unasked, or says nothing if it
// may: it is a prompt with no more rights than the user's defaults give every task there.
func (s *Settings) WhyApprove(spec task.Spec) message.Phrase {
	usual := s.Resolve(task.Spec{Workdir: spec.Workdir}, "")
	passes := s.harmlessIf(&spec, &usual)
	for _, f := range task.Fields() {
		v := f.In(&spec)
		isSet := !v.IsZero() && (v.Kind() != reflect.Slice && v.Kind() != reflect.Map || v.Len() > 0)
		if isSet && !slices.Contains(harmless, f.Name) && !passes[f.Name] {
			return concern(f)
		}
	}
	if resolved := s.Resolve(spec, ""); resolved.LandsUnasked() {
		return message.New("settings.concern-land")
	}
	return message.Phrase{}
}

// concerns name the risk of the fields that have an evident one.
var concerns = map[string]string{
	"command": "command", "check": "shell", "onlyIf": "shell", "each": "shell", "setup": "shell", "env": "env",
	"cli": "program", "agent": "program", "fallback": "program", "webhook": "webhook", "workdir": "folder",
	"access": "access", "allow": "access", "network": "access", "trustFolder": "access",
	"session": "session", "worktree": "default", "budget": "default", "land": "land",
}

func concern(f task.Field) message.Phrase {
	if kind, ok := concerns[f.Name]; ok {
		return message.New("settings.concern-" + kind)
	}
	return message.New("settings.sets-field", f.Key)
}
