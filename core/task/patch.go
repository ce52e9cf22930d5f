package task

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"errand/core/message"
	"errand/core/schedule"
)

// Patch is a set of fields by JSON name. A null value unsets its field. Values are
// anything that marshals to the field's JSON; command may also be one line of text.
type Patch map[string]any

// Patch gives the fields that are set.
func (s *Spec) Patch() Patch {
	patch := Patch{}
	for _, f := range Fields() {
		if v := f.In(s); !v.IsZero() {
			patch[f.Name] = reflect.Indirect(v).Interface()
		}
	}
	return patch
}

// Apply sets the patch's fields. Setting one kind of schedule unsets the others, and a
// prompt replaces a command and the reverse. It checks types only; see Validate.
func (s *Spec) Apply(patch Patch) error {
	given := func(name string) bool { return patch[name] != nil && patch[name] != "" }
	if slices.ContainsFunc(ScheduleFields(), func(f Field) bool { return given(f.Name) }) {
		for _, f := range ScheduleFields() {
			f.In(s).SetZero()
		}
	}
	if given("prompt") && !s.IsAgent() || given("command") && s.IsAgent() {
		s.Prompt, s.Command, s.Shell = "", nil, false
	}
	line, wasShell := s.CommandLine(), s.Shell
	newLine, isLine := patch["command"].(string)
	for _, name := range slices.Sorted(maps.Keys(patch)) {
		f, ok := FindField(name)
		if !ok {
			return Refusal(Invalid, message.New("task.unknown-field", message.Quote(name, 40))).Of(name)
		}
		if f.Name == "command" && isLine {
			continue
		}
		if err := f.RefuseBlank(patch[name]); err != nil {
			return err
		}
		if err := Assign(f.In(s), patch[name]); err != nil {
			return Blame(f.Name, err)
		}
		if v := f.In(s); v.CanInt() && v.IsZero() && given(name) {
			return f.check(v.Interface()) // stored as it is, a zero would silently mean "unset"
		}
	}
	s.Respell()
	if _, replaced := patch["command"]; isLine {
		return s.setCommandLine(newLine)
	} else if !replaced && s.Shell != wasShell {
		return s.setCommandLine(line)
	}
	return nil
}

// Advise says how the patch's schedule was read, and what in it may not be meant.
func (p Patch) Advise() []message.Phrase {
	cron, _ := p["cron"].(string)
	zone, _ := p["timezone"].(string)
	return schedule.Advise(cron, zone)
}

// Respell puts schedules in words as cron, and a zone and an effort by their proper names. What is wrong is left for Validate.
func (s *Spec) Respell() {
	s.Cron, s.Deadline = schedule.InFields(s.Cron), schedule.InFields(s.Deadline)
	if effort := strings.ToLower(s.Effort); slices.Contains([]string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}, effort) {
		s.Effort = effort // any other is a name of the agent's own
	}
	if s.Timezone != "" {
		if zone, err := schedule.Zone(s.Timezone); err == nil {
			s.Timezone = zone.String()
		}
	}
}

func (s *Spec) setCommandLine(line string) (err error) {
	if s.Shell && strings.TrimSpace(line) != "" {
		s.Command = []string{line}
		return nil
	}
	if s.Command, err = SplitWords(line); err != nil {
		return Blame("command", err)
	}
	// Passed on as text, rm -f *.tmp would remove nothing and still succeed.
	bare := strings.Fields(line)
	for i, word := range s.Command {
		if i > 0 && (strings.HasPrefix(word+"/", "~/") || strings.Contains(word, "*")) && !strings.ContainsAny(word, `'"`) && slices.Contains(bare, word) {
			return RefuseField("command", "task.unexpanded", message.Quote(word, 40))
		}
	}
	return nil
}

// Assign replaces target with value by way of its JSON, so that both follow one set of
// rules. Nil and empty text give the zero value.
func Assign(target reflect.Value, value any) error {
	fresh := reflect.New(target.Type())
	if text, isText := value.(string); isText && target.Kind() == reflect.String {
		fresh.Elem().SetString(text)
	} else if on, isSwitch := value.(bool); isSwitch && target.Kind() == reflect.Bool {
		fresh.Elem().SetBool(on)
	} else if value != nil && value != "" {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		if err := DecodeStrict(data, fresh.Interface()); err != nil {
			return err
		}
	}
	target.Set(fresh.Elem())
	return nil
}
