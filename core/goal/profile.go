package goal

import (
	"fmt"
	"strings"

	"errand/core/agent"
	"errand/core/host"
	"errand/core/settings"
	"errand/core/task"
)

// Validate refuses a resolved definition that its agent, or its fallback, cannot honour.
func Validate(spec task.Spec, s *settings.Settings) error {
	if !spec.IsAgent() {
		return nil
	}
	if spec.Session != "" && !agent.IsSessionID(spec.Session) {
		return task.FieldErrorf("session", "%.40q is neither new, continue nor a session id", spec.Session)
	}
	first, err := validateAgent(spec, s)
	if err != nil || spec.Fallback == "" || spec.Fallback == spec.Agent {
		return err
	}
	second, err := validateAgent(asAgent(spec, spec.Fallback), s)
	if err != nil {
		return task.FieldErrorf("fallback", "%s", strings.TrimPrefix(err.Error(), "agent: "))
	}
	if spec.Access != task.Full && first.Confined() && !second.Confined() {
		return task.FieldErrorf("fallback", "Errand cannot limit the access of %s, so it would get more than the task has; choose another", spec.Fallback)
	}
	return nil
}

// Mountable is true if all that a run of spec starts is confined. Only such a run can live in
// a view: ssh, sudo and docker misbehave there.
func Mountable(spec task.Spec, s *settings.Settings) bool {
	unconfined := func(name string) bool {
		profile, err := agent.Resolve(asAgent(spec, name), s)
		return err != nil || !profile.Confined()
	}
	return spec.IsAgent() && spec.Access != task.Full && !unconfined(spec.Agent) && !unconfined(spec.Fallback) &&
		len(spec.Granted("command")) == 0
}

// validateAgent runs again before each round: the default agent may have changed, or the
// task have come back from the archive, since it was saved.
func validateAgent(spec task.Spec, s *settings.Settings) (agent.Profile, error) {
	profile, err := agent.Resolve(spec, s)
	if err != nil {
		return profile, err
	}
	if len(spec.Granted("host")) > 0 && !profile.Traits().Hosts && !task.Value(spec.Network) && spec.Access != task.Full {
		return profile, task.FieldErrorf("allow", "%s cannot be kept to certain hosts; set network in place of host:, or use claude or codex", profile.Traits().Title)
	}
	if why := cannotKeep(profile.Traits(), spec.Budget, "budget"); why != "" {
		return profile, task.FieldErrorf("budget", "%s", why)
	}
	if why := cannotKeep(profile.Traits(), s.DailyBudget, "daily-budget"); why != "" {
		return profile, task.FieldErrorf("agent", "the daily-budget setting could not be kept: %s", why)
	}
	return profile, nil
}

func cannotKeep(traits agent.Traits, budget task.Budget, name string) (why string) {
	switch usd, tokens, _ := budget.Parse(); {
	case (usd > 0 || tokens > 0) && !traits.Tokens:
		return traits.Title + " reports neither cost nor tokens; cap it with timeout and max-rounds, and set " + name + " to none"
	case usd > 0 && !traits.Cost:
		return traits.Title + " reports no cost, so a cap in dollars cannot be kept; use tokens, such as '500k tokens'"
	}
	return ""
}

// asAgent is spec as another agent runs it. Program, model and effort belong to the first.
func asAgent(spec task.Spec, name string) task.Spec {
	if name != "" && name != spec.Agent {
		spec.Agent, spec.CLI, spec.Model, spec.Effort = name, nil, "", ""
	}
	return spec
}

// DefaultAgent is the first built-in agent that is installed, or else claude.
func DefaultAgent(s *settings.Settings, env []string) string {
	for _, name := range settings.BuiltInAgents {
		if _, err := Locate(task.Spec{Agent: name}, s, "", env); err == nil {
			return name
		}
	}
	return agent.Claude
}

// Locate finds the program of spec's agent, or says what to do about its absence.
func Locate(spec task.Spec, s *settings.Settings, dir string, env []string) (string, error) {
	profile, err := agent.Resolve(spec, s)
	if err != nil {
		return "", err
	}
	path, err := host.LookPath(profile.Command, dir, env)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "; ")
		return "", fmt.Errorf("%s cannot run: %s; %s", profile.Traits().Title, strings.TrimSuffix(cause, "."), profile.Remedy())
	}
	return path, nil
}

// ResumeCommand is a shell line that continues the run's session in a terminal, if it has one.
func ResumeCommand(job Job, run *task.Run) string {
	profile, err := agent.Resolve(asAgent(job.Spec, run.Agent), job.Settings)
	if err != nil || run.SessionID == "" || profile.Adapter == agent.Plain {
		return ""
	}
	flag := "--resume"
	switch profile.Adapter {
	case agent.Codex:
		flag = "resume"
	case agent.OpenCode:
		flag = "--session"
	}
	return task.JoinWords([]string{"cd", job.Folder}) + " && " + task.JoinWords([]string{profile.Command, flag, run.SessionID})
}
