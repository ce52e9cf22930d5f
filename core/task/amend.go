package task

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"errand/core/message"
)

// Amendment is the part of a change that depends on what is stored. It is worked out where
// the change is saved, so that changes made at the same time all count.
type Amendment struct {
	AddEnv map[string]string `json:"addEnv,omitempty" help:"variables to set, keeping the others"`
	Unset  []string          `json:"unset,omitempty" help:"fields to put back to their defaults; env.NAME removes one variable"`
	Seen   *Spec             `json:"seen,omitempty" help:"env, allow and after as the caller read them; only its changes to them are made"`
}

// Over gives the patch as it applies to a stored definition.
func (a Amendment) Over(stored Spec, given Patch) (Patch, error) {
	patch := Patch{}
	maps.Copy(patch, given)
	var wanted Spec // only its collections
	for _, name := range []string{"env", "allow", "after"} {
		f, _ := FindField(name)
		value, changes := patch[name]
		if !changes {
			f.In(&wanted).Set(f.In(&stored))
		} else if err := wanted.Apply(Patch{name: value}); err != nil {
			return nil, err
		} else if a.Seen != nil {
			merged := Merge(f.In(&stored).Interface(), f.In(a.Seen).Interface(), f.In(&wanted).Interface())
			patch[name] = merged
			f.In(&wanted).Set(reflect.ValueOf(merged))
		}
	}
	env := map[string]string{}
	maps.Copy(env, wanted.Env)
	for _, key := range a.Unset {
		name, isVariable := strings.CutPrefix(key, "env.")
		_, there := stored.Env[name]
		switch field, known := FindField(key); {
		case isVariable && !there:
			return nil, RefuseField("env", "task.no-variable", message.Quote(name, 40))
		case isVariable:
			delete(env, name)
		case !known:
			return nil, RefuseField("unset", "task.unknown-field", message.Quote(key, 40))
		case patch[field.Name] == nil:
			if patch[field.Name] = nil; field.Name == "env" {
				clear(env)
			}
		}
	}
	if maps.Copy(env, a.AddEnv); !maps.Equal(env, wanted.Env) || len(a.AddEnv) > 0 {
		patch["env"] = env
	}
	return patch, nil
}

// Merge makes in a stored list or set of variables only the changes that lead from seen to
// wanted. Any other kind of value becomes the wanted one.
func Merge(stored, seen, wanted any) any {
	switch now := stored.(type) {
	case []string:
		before, after := seen.([]string), wanted.([]string)
		dropped := func(item string) bool { return slices.Contains(before, item) && !slices.Contains(now, item) }
		merged := slices.DeleteFunc(slices.Clone(after), dropped)
		for _, item := range now {
			if !slices.Contains(before, item) && !slices.Contains(merged, item) {
				merged = append(merged, item)
			}
		}
		return append([]string(nil), merged...) // an empty list is unset
	case map[string]string:
		before, after, merged := seen.(map[string]string), wanted.(map[string]string), map[string]string{}
		for name, value := range now {
			_, wasSeen := before[name]
			if _, kept := after[name]; kept || !wasSeen {
				merged[name] = value
			}
		}
		for name, value := range after {
			if old, wasSeen := before[name]; !wasSeen || old != value {
				merged[name] = value
			}
		}
		if len(merged) == 0 {
			return map[string]string(nil)
		}
		return merged
	}
	return wanted
}
