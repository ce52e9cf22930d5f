package settings

import (
	"cmp"
	"slices"

	"errand/core/task"
)

// NeedsApproval says why a task from an assistant may not run unasked, or gives "" if it
// may: it is a prompt with no more rights than the user's defaults give every task there.
func (s *Settings) NeedsApproval(spec task.Spec) string {
	base := s.Resolve(task.Spec{Workdir: spec.Workdir}, "")
	levels := []string{task.ReadOnly, task.Workspace, task.Full}
	_, inWorkspace := s.Workspaces[spec.Workdir]
	isPreset := func(name string) bool { return name != "" && !slices.Contains(BuiltInAgents, name) }
	switch {
	case !spec.IsAgent():
		return "it runs a command"
	case spec.Check != "" || spec.OnlyIf != "" || spec.Setup != "":
		return "it runs a shell line"
	case len(spec.Env) > 0:
		return "it sets environment variables"
	case spec.CLI != nil || isPreset(spec.Agent) || isPreset(spec.Fallback):
		return "it chooses the program that runs"
	case spec.Base != "" && spec.Base != base.Base:
		return "it chooses the code that it starts from"
	case spec.Webhook != "":
		return "it calls a webhook"
	case spec.Workdir != "" && !inWorkspace:
		return "its folder is not a workspace"
	case slices.Index(levels, spec.Access) > slices.Index(levels, base.Access), len(spec.Allow) > 0,
		task.Value(spec.Network) && !task.Value(base.Network),
		task.Value(spec.TrustFolder) && !task.Value(base.TrustFolder):
		return "it asks for more than the default access"
	case !slices.Contains([]string{"", "new", "continue"}, spec.Session):
		return "it resumes another session"
	case task.Value(base.Worktree) && !*cmp.Or(spec.Worktree, base.Worktree), base.Budget != "" && cmp.Or(spec.Budget, base.Budget) != base.Budget:
		return "it sets aside a default worktree or budget"
	}
	return ""
}
