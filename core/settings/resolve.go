package settings

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/core/schedule"
	"errand/core/task"
)

// CustomAgent is the agent of a task whose cli field alone says what runs.
const CustomAgent = "cli"

// Resolve fills a definition's unset fields from its workspace, then from the defaults.
// Workdir becomes a path, or stays empty for the task's own folder. found is the agent
// to use where nothing names one.
func (s *Settings) Resolve(spec task.Spec, found string) task.Spec {
	if spec.IgnoreDefaults {
		s = s.bare()
	}
	defaults := s.Defaults
	if spec.Workdir == "" && defaults.Workdir == "" {
		defaults.Worktree = nil // a task's own folder is no checkout
	}
	if !spec.IsAgent() {
		defaults.Timeout, defaults.MaxAttempts = new(s.CommandTimeout), s.CommandMaxAttempts
	}
	if workspace, ok := s.Workspaces[s.place(&spec)]; ok {
		spec.Workdir = workspace.Workdir
		s.fill(&spec, workspace, found)
	}
	s.fill(&spec, defaults, found)
	if spec.IsAgent() {
		spec.KeepChildren = nil
		spec.Agent = agentOf(&spec, found)
		s.fillFromPreset(&spec)
	}
	if !task.Value(spec.Worktree) { // in the checkout itself, a default "npm ci" would empty the user's node_modules
		spec.Base, spec.Setup, spec.Land = "", "", ""
	}
	spec.Title = spec.Heading()
	if spec.Notify == "" {
		spec.Notify = "always"
		if !spec.IsAgent() && moreThanDaily(&spec) {
			spec.Notify = "change"
		}
	}
	return spec
}

// Workdir is that field of Resolve, for a fraction of the work.
func (s *Settings) Workdir(spec *task.Spec) string {
	if workspace, ok := s.Workspaces[s.place(spec)]; ok {
		return workspace.Workdir
	}
	return s.place(spec)
}

// place is the folder or the workspace that a task has or inherits.
func (s *Settings) place(spec *task.Spec) string {
	if spec.IgnoreDefaults {
		return spec.Workdir
	}
	return cmp.Or(spec.Workdir, s.Defaults.Workdir)
}

// bare gives the settings of a new home, but for the folders and agents that have names, and for how the user is told of results.
func (s *Settings) bare() *Settings {
	bare := Default()
	bare.Agents, bare.Defaults.Notify, bare.Defaults.Webhook = s.Agents, s.Defaults.Notify, s.Defaults.Webhook
	for name, workspace := range s.Workspaces {
		bare.Workspaces[name] = task.Spec{Workdir: workspace.Workdir, Notify: workspace.Notify, Webhook: workspace.Webhook}
	}
	return bare
}

func agentOf(spec *task.Spec, otherwise string) string {
	if spec.Agent == "" && task.Value(spec.CLI).Command != "" {
		return CustomAgent
	}
	return cmp.Or(spec.Agent, otherwise)
}

func (s *Settings) fill(spec *task.Spec, from task.Spec, found string) {
	if chosen := agentOf(spec, ""); chosen != "" {
		s.fillFromPreset(spec)
		if chosen != agentOf(&from, found) || chosen == CustomAgent {
			// A program, model or effort that was chosen for one agent means nothing to another.
			from.CLI, from.Model, from.Effort = nil, "", ""
		}
		from.Agent = ""
	} else if spec.CLI != nil && from.CLI != nil {
		spec.CLI = &task.CLI{Command: from.CLI.Command, Args: spec.CLI.Args}
	}
	if len(spec.Env) > 0 && len(from.Env) > 0 {
		merged := maps.Clone(from.Env)
		maps.Copy(merged, spec.Env)
		spec.Env = merged
	}
	spec.Inherit(&from)
}

func (s *Settings) fillFromPreset(spec *task.Spec) {
	preset := s.Agents[spec.Agent]
	spec.Model, spec.Effort = cmp.Or(spec.Model, preset.Model), cmp.Or(spec.Effort, preset.Effort)
}

func moreThanDaily(spec *task.Spec) bool {
	if kind := spec.TriggerKind(); kind != task.OnCron {
		return kind == task.OnEvery && spec.Every.Std() < 24*time.Hour
	}
	cron, err := schedule.ParseCron(spec.Cron)
	if err != nil {
		return false
	}
	fields := strings.Fields(cron.String())
	_, err = strconv.Atoi(fields[0] + fields[1]) // one minute of one hour is all digits
	return err != nil
}

// KnowsAgent is true for the built-in agents and the presets.
func (s *Settings) KnowsAgent(name string) bool {
	_, preset := s.Agents[name]
	return preset || slices.Contains(BuiltInAgents, name)
}
