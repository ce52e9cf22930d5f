package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/task"
)

// With gives a validated copy that has the values set. Keys are dotted paths in any
// spelling, and a task field's name alone stands for its default. Text is read as on the
// command line, and nil restores the default. A list or env may be given as
// {seen, wanted}, which keeps what others have changed since it was seen.
func (s *Settings) With(values map[string]any) (*Settings, error) {
	next, err := s.clone()
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if err := refuseBlank(splitKey(key), values[key]); err != nil {
			return nil, refuse(key, err)
		}
		if err := set(reflect.ValueOf(next).Elem(), reflect.ValueOf(Default()).Elem(), splitKey(key), values[key]); err != nil {
			return nil, refuse(key, err)
		}
	}
	for _, f := range task.Fields() { // replacing all the defaults at once may leave gaps
		if v := f.In(&next.Defaults); v.IsZero() {
			v.Set(f.In(&Default().Defaults))
		}
	}
	if err := s.refuseEmptied(next, values); err != nil {
		return nil, err
	}
	next.unmaskChannels(s)
	next.respellDefaults()
	return next, next.validate()
}

func (s *Settings) clone() (*Settings, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	next := &Settings{}
	return next, json.Unmarshal(data, next)
}

// Get gives the value under a key, as With spells keys.
func (s *Settings) Get(key string) (any, error) {
	v := reflect.ValueOf(s).Elem()
	for _, part := range splitKey(key) {
		if v = step(v, part); !v.IsValid() {
			return nil, refuse(key, errNoSuchSetting)
		}
	}
	return v.Interface(), nil
}

var errNoSuchSetting = message.Error("settings.unknown")

// refuseBlank keeps an unset shell variable from taking away a limit, also inside an object.
func refuseBlank(path []string, value any) error {
	if object, ok := value.(map[string]any); ok {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			if err := refuseBlank(append(slices.Clip(path), key), object[key]); err != nil {
				return message.Error("common.about", fmt.Sprintf("%.40s", key), err)
			}
		}
	}
	if !task.IsBlank(value) || mayBeBlank(path) {
		return nil
	}
	return message.Error("settings.blank")
}

func mayBeBlank(path []string) bool {
	var depth int // of a task's field
	switch {
	case task.SameKey(path[0], "defaults"):
		depth = 1
	case task.SameKey(path[0], "workspaces"):
		depth = 2
	case task.SameKey(path[0], "agents"):
		return len(path) > 2
	default:
		return slices.Contains([]string{"inbox", "language", "theme"}, strings.ToLower(path[0]))
	}
	if len(path) != depth+1 {
		return len(path) > depth // a variable, or a part of cli
	}
	f, known := task.FindField(path[depth])
	// A workspace that lost its folder would be gone.
	return !known || f.RefuseBlank("") == nil && (depth == 1 || f.Name != "workdir")
}

func refuse(key string, err error) error {
	return task.Refusal(task.Invalid, message.New("common.about", fmt.Sprintf("%.80s", key), err)).Of(key)
}

func splitKey(key string) []string {
	path := strings.Split(key, ".")
	if _, isField := task.FindField(path[0]); isField {
		return append([]string{"defaults"}, path...)
	}
	return path
}

// step goes one level down. What is merely unset reads as zero; an unknown key is invalid.
func step(v reflect.Value, key string) reflect.Value {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return step(reflect.Zero(v.Type().Elem()), key)
		}
		return step(v.Elem(), key)
	case reflect.Map:
		if item := v.MapIndex(reflect.ValueOf(key)); item.IsValid() {
			return item
		}
		return reflect.Zero(v.Type().Elem())
	case reflect.Struct:
		return v.FieldByNameFunc(func(name string) bool { return task.SameKey(key, name) })
	default:
		return reflect.Value{}
	}
}

func set(v, standard reflect.Value, path []string, value any) error {
	if len(path) == 0 {
		return setLeaf(v, standard, value)
	}
	inner := step(standard, path[0])
	if !inner.IsValid() {
		return errNoSuchSetting
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		err := set(step(v, path[0]), inner, path[1:], value)
		if v.Elem().IsZero() {
			v.SetZero()
		}
		return err
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		item.Set(step(v, path[0]))
		if err := set(item, inner, path[1:], value); err != nil {
			return err
		}
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		if item.IsZero() {
			item = reflect.Value{} // removes the entry
		}
		v.SetMapIndex(reflect.ValueOf(path[0]), item)
		return nil
	default:
		if f, ok := task.FindField(path[0]); ok && f.Min > 0 && fmt.Sprint(value) == "0" {
			return message.Error("task.out-of-range", 0, f.Min, f.Max) // stored, it would mean "unset"
		}
		return set(step(v, path[0]), inner, path[1:], value)
	}
}

func setLeaf(v, standard reflect.Value, value any) (err error) {
	if value == nil || value == "" {
		v.Set(standard)
		return nil
	}
	t := v.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if object, ok := value.(map[string]any); ok && object["seen"] != nil && object["wanted"] != nil {
		return merge(v, object["seen"], object["wanted"])
	}
	if text, isText := value.(string); isText {
		switch t {
		case reflect.TypeFor[task.Spec]():
			value = task.Spec{Workdir: text} // workspaces.shop ~/code/shop
		case reflect.TypeFor[Agent]():
			value = Agent{Command: text}
		case reflect.TypeFor[Channel]():
			value = Channel{URL: text}
		case reflect.TypeFor[map[string]Channel]():
			return errChannelName
		default:
			if value, err = task.ParseText(t, text); err != nil {
				return err
			}
		}
	}
	return task.Assign(v, value)
}

func merge(v reflect.Value, seen, wanted any) error {
	before, after := reflect.New(v.Type()).Elem(), reflect.New(v.Type()).Elem()
	if err := cmp.Or(task.Assign(before, seen), task.Assign(after, wanted)); err != nil {
		return err
	}
	return task.Assign(v, task.Merge(v.Interface(), before.Interface(), after.Interface()))
}
