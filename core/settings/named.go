package settings

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// refuseEmptied keeps a preset, workspace or channel from going just because its last field was unset.
func (s *Settings) refuseEmptied(next *Settings, values map[string]any) error {
	has := func(in *Settings, path []string) bool {
		list := step(reflect.ValueOf(in), path[0])
		return list.Kind() == reflect.Map && list.MapIndex(reflect.ValueOf(path[1])).IsValid()
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := splitKey(key)
		if len(path) < 3 || task.SameKey(path[0], "agents") && slices.Contains(BuiltInAgents, path[1]) {
			continue
		}
		entry := path[0] + "." + path[1]
		if _, removed := values[entry]; !removed && has(s, path) && !has(next, path) {
			return refuse(key, message.Error("settings.emptied", path[1], entry))
		}
	}
	return nil
}

// Rename is a new name for a preset or a workspace.
type Rename struct {
	IsPreset bool
	From, To string
}

// Follow points a definition, or some defaults, at the new name, and says whether it had the old one.
func (r Rename) Follow(spec *task.Spec) (changed bool) {
	fields := []*string{&spec.Workdir}
	if r.IsPreset {
		fields = []*string{&spec.Agent, &spec.Fallback}
	}
	for _, field := range fields {
		if *field == r.From && r.From != "" {
			*field, changed = r.To, true
		}
	}
	return changed
}

// Renamed gives a validated copy in which agents.NAME or workspaces.NAME is called to.
func (s *Settings) Renamed(key, to string) (*Settings, Rename, error) {
	list, from, _ := strings.Cut(key, ".")
	r := Rename{IsPreset: task.SameKey(list, "agents"), From: from, To: strings.TrimSpace(to)}
	next, err := s.clone()
	switch {
	case err != nil:
	case r.IsPreset && slices.Contains(BuiltInAgents, r.From):
		err = refuse(key, message.Error("settings.not-renamable"))
	case r.IsPreset && slices.Contains(BuiltInAgents, r.To):
		err = task.RefuseField("to", "settings.name-taken", message.Quote(r.To, 80))
	case r.IsPreset:
		err = move(next.Agents, key, r)
	case task.SameKey(list, "workspaces"):
		err = move(next.Workspaces, key, r)
	default:
		err = refuse(key, message.Error("settings.not-renamable"))
	}
	if err != nil {
		return nil, r, err
	}
	r.Follow(&next.Defaults)
	for name, workspace := range next.Workspaces {
		r.Follow(&workspace)
		next.Workspaces[name] = workspace
	}
	return next, r, next.validate()
}

func move[Entry any](entries map[string]Entry, key string, r Rename) error {
	entry, exists := entries[r.From]
	if !exists {
		return refuse(key, errNoSuchSetting)
	} else if r.To == "" {
		return task.RefuseField("to", "request.missing")
	} else if _, taken := entries[r.To]; taken && r.To != r.From {
		return task.RefuseField("to", "settings.name-taken", message.Quote(r.To, 80))
	}
	delete(entries, r.From)
	entries[r.To] = entry
	return nil
}
