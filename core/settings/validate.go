package settings

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

func (s *Settings) validate() error {
	if err := checkTags("", reflect.ValueOf(*s)); err != nil {
		return err
	}
	if _, _, err := s.DailyBudget.Parse(); err != nil {
		return refuse("daily-budget", err)
	}
	if _, _, err := parseHours(s.QueueHours); err != nil {
		return refuse("queue-hours", err)
	}
	if s.Inbox != "" && !IsPath(s.Inbox) {
		return refuse("inbox", errNotPath)
	}
	for name, agent := range s.Agents {
		if err := s.checkAgent(name, agent); err != nil {
			return err
		}
	}
	for name, channel := range s.Channels {
		if err := channel.check(name); err != nil {
			return err
		}
	}
	for name, workspace := range s.Workspaces {
		key := "workspaces." + name
		if task.CheckName(name) != nil || strings.ContainsAny(name, ".~") || name == "accepted" || name == "rejected" {
			return refuse(key, message.Error("settings.workspace-name"))
		}
		if !IsPath(workspace.Workdir) {
			return refuse(key+".workdir", errNotPath)
		}
		if err := s.checkDefaults(key, workspace); err != nil {
			return err
		}
	}
	return s.checkDefaults("defaults", s.Defaults)
}

var errNotPath = message.Error("settings.not-a-path")

// IsPath is true for a path that means the same from any current folder.
func IsPath(text string) bool {
	return filepath.IsAbs(text) || text == "~" || strings.HasPrefix(filepath.ToSlash(text), "~/")
}

// checkTags enforces the range and enum tags of a struct's own fields.
func checkTags(prefix string, v reflect.Value) error {
	for f, value := range v.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		key := prefix + task.Kebab(name)
		if enum := Fill(f.Tag.Get("enum")); enum != "" && !value.IsZero() && !slices.Contains(strings.Split(enum, ","), value.String()) {
			return refuse(key, message.Error("task.not-a-choice", message.Quote(value.String(), 40), strings.ReplaceAll(enum, ",", ", ")))
		}
		if low, high := task.TagRange(f.Tag); high > 0 {
			if n := value.Convert(reflect.TypeFor[float64]()).Float(); n < float64(low) || n > float64(high) {
				return refuse(key, message.Error("task.out-of-range", n, low, high))
			}
		}
	}
	return nil
}

func (s *Settings) checkAgent(name string, agent Agent) error {
	key := "agents." + name
	if task.CheckName(name) != nil || strings.Contains(name, ".") || name == CustomAgent {
		return refuse(key, message.Error("settings.preset-name"))
	}
	if !slices.Contains(BuiltInAgents, name) && agent.Command == "" && agent.Adapter == "" {
		return refuse(key, message.Error("settings.preset-program", key))
	}
	asTask := task.Spec{CLI: &task.CLI{Command: agent.Command, Args: agent.Args}, Model: agent.Model, Effort: agent.Effort}
	if err := asTask.ValidateFields(); err != nil {
		return refuse(key, err)
	}
	return checkTags(key+".", reflect.ValueOf(agent))
}

func (s *Settings) checkDefaults(key string, spec task.Spec) error {
	for _, f := range task.Fields() {
		if f.Own && !f.In(&spec).IsZero() {
			return refuse(key+"."+f.Key, message.Error("settings.no-default"))
		}
	}
	err := spec.ValidateFields()
	if err == nil {
		err = s.CheckNames(spec)
	}
	if err != nil {
		cause := task.AsError(err)
		return cause.Reword("settings.under", key, cause).Of(key + "." + cause.Field)
	}
	return nil
}

// CheckNames refuses a definition that names a workspace or agent that the settings lack.
func (s *Settings) CheckNames(spec task.Spec) error {
	if _, ok := s.Workspaces[spec.Workdir]; !ok && spec.Workdir != "" && !IsPath(spec.Workdir) {
		return task.RefuseField("workdir", "settings.unknown-workdir", message.Quote(spec.Workdir, 60))
	}
	for field, name := range map[string]string{"agent": spec.Agent, "fallback": spec.Fallback} {
		if name != "" && !s.KnowsAgent(name) {
			return task.RefuseField(field, "task.not-a-choice", message.Quote(name, 40), s.agentChoices())
		}
	}
	return nil
}
