package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/core/agent"
	"errand/core/agent/builtin"
	"errand/core/message"
	"errand/core/task"
)

// Profile applies the settings, and then the task's own fields, to spec's agent.
func (s *Settings) Profile(spec task.Spec) (agent.Profile, error) {
	adapterOf := func(command string) string { return builtin.ForProgram(command).Traits().Name }
	name := cmp.Or(spec.Agent, BuiltInAgents[0])
	preset, known := s.Agents[name]
	if slices.Contains(BuiltInAgents, name) {
		preset.Adapter, known = cmp.Or(preset.Adapter, adapterOf(preset.Command), name), true
	}
	cli := task.Value(spec.CLI)
	if cli.Command != "" && cli.Command != preset.Command {
		preset, known = Agent{Command: cli.Command}, true
	}
	if !known {
		return agent.Profile{Adapter: agent.Plain}, task.RefuseField("agent", "agent.unknown", message.Quote(name, 40), s.agentChoices())
	}
	p := agent.Profile{
		Name: name, Command: cmp.Or(preset.Command, preset.Adapter), Adapter: builtin.Named(cmp.Or(preset.Adapter, adapterOf(preset.Command))),
		Model: cmp.Or(spec.Model, preset.Model), Effort: cmp.Or(spec.Effort, preset.Effort), Remedy: message.New("agent.give-path", name),
	}
	if p.Command == "" {
		return p, task.RefuseField("agent", "agent.no-program", fmt.Sprintf("%q", name), name)
	}
	if name == CustomAgent {
		p.Remedy = message.New("agent.correct-cli")
	} else if p.Adapter != agent.Plain {
		p.Remedy = message.New("agent.install", p.Traits().Install, p.Remedy)
	}
	var err error
	p.Args, err = agent.SplitTemplate(cmp.Or(cli.Args, preset.Args))
	return p, err
}

// Fill puts the built-in agents' names where a field's enum or help tag says {agents}.
func Fill(tag string) string {
	if tag == "{agents}" {
		return strings.Join(BuiltInAgents, ",")
	}
	return strings.ReplaceAll(tag, "{agents}", strings.Join(BuiltInAgents, ", "))
}
