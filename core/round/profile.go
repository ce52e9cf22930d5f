package round

import (
	"errors"
	"fmt"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/host"
	"errand/core/message"
	"errand/core/outcome"
	"errand/core/settings"
	"errand/core/task"
)

// Validate refuses a resolved definition that its agent, or its fallback, cannot honour.
func Validate(spec task.Spec, s *settings.Settings) error {
	if !spec.IsAgent() {
		return nil
	}
	if spec.Session != "" && !agent.IsSessionID(spec.Session) {
		return task.RefuseField("session", "agent.bad-session", fmt.Sprintf("%.40q", spec.Session))
	}
	first, err := validateAgent(spec, s)
	if err != nil || spec.Fallback == "" || spec.Fallback == spec.Agent {
		return err
	}
	second, err := validateAgent(outcome.AsAgent(spec, spec.Fallback), s)
	if err != nil {
		says := message.Of(err)
		if task.AsError(err).Field == "agent" { // the field's name comes first, and is not the one at fault
			says, _ = says.Args[1].(message.Phrase)
		}
		return task.RefuseField("fallback", says.Code, says.Args...)
	}
	if spec.Access != task.Full && first.Confined() && !second.Confined() {
		return task.RefuseField("fallback", "agent.wide-fallback", spec.Fallback)
	}
	return nil
}

// Mountable is true if all that a run of spec starts is confined. Only such a run can live in
// a view: ssh, sudo and docker misbehave there.
func Mountable(spec task.Spec, s *settings.Settings) bool {
	unconfined := func(name string) bool {
		profile, err := s.Profile(outcome.AsAgent(spec, name))
		return err != nil || !profile.Confined()
	}
	return spec.IsAgent() && spec.Access != task.Full && !unconfined(spec.Agent) && !unconfined(spec.Fallback) &&
		len(spec.Granted("command")) == 0
}

// validateAgent runs again before each round: the default agent may have changed, or the
// task have come back from the archive, since it was saved.
func validateAgent(spec task.Spec, s *settings.Settings) (agent.Profile, error) {
	profile, err := s.Profile(spec)
	if err != nil {
		return profile, err
	}
	if len(spec.Granted("host")) > 0 && !profile.Traits().Hosts && !task.Value(spec.Network) && spec.Access != task.Full {
		return profile, task.RefuseField("allow", "agent.no-hosts", profile.Traits().Title, keepToHosts())
	}
	if why := cannotKeep(profile.Traits(), spec.Budget, "budget"); !why.IsZero() {
		return profile, task.RefuseField("budget", why.Code, why.Args...)
	}
	if why := cannotKeep(profile.Traits(), s.DailyBudget, "daily-budget"); !why.IsZero() {
		return profile, task.RefuseField("agent", "agent.daily-budget", why)
	}
	return profile, nil
}

// keepToHosts names the agents that can be kept to certain hosts.
func keepToHosts() (names message.Phrase) {
	for _, adapter := range builtin.All {
		if traits := adapter.Traits(); traits.Hosts && names.IsZero() {
			names = message.Plain(traits.Name)
		} else if traits.Hosts {
			names = message.New("agent.either", names, traits.Name)
		}
	}
	return names
}

func cannotKeep(traits agent.Traits, budget task.Budget, name string) (why message.Phrase) {
	switch usd, tokens, _ := budget.Parse(); {
	case (usd > 0 || tokens > 0) && !traits.Tokens:
		return message.New("agent.no-tokens", traits.Title, name)
	case usd > 0 && !traits.Cost:
		return message.New("agent.no-cost", traits.Title)
	}
	return message.Phrase{}
}

// DefaultAgent is the first built-in agent that is installed, or else the first of all.
func DefaultAgent(s *settings.Settings, env []string) string {
	for _, name := range settings.BuiltInAgents {
		if _, err := Locate(task.Spec{Agent: name}, s, "", env); err == nil {
			return name
		}
	}
	return settings.BuiltInAgents[0]
}

// Locate finds the program of spec's agent, or says what to do about its absence.
func Locate(spec task.Spec, s *settings.Settings, dir string, env []string) (string, error) {
	profile, err := s.Profile(spec)
	if err != nil {
		return "", err
	}
	path, err := host.LookPath(profile.Command, dir, env)
	if err != nil {
		cause := message.Of(err)
		if known, ok := errors.AsType[host.Unrunnable](err); ok { // whose advice is for commands
			cause = known.Cause
		}
		return "", message.Error("agent.not-found", profile.Traits().Title, cause, profile.Remedy)
	}
	return path, nil
}
