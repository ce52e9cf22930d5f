package task

import (
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/core/message"
	"errand/core/schedule"
)

// Validate checks that a definition is whole and that its fields agree.
func (s *Spec) Validate() error {
	if err := s.ValidateFields(); err != nil {
		return err
	}
	switch hasPrompt := strings.TrimSpace(s.Prompt) != ""; {
	case !hasPrompt && s.IsAgent():
		return RefuseField("prompt", "task.no-work")
	case hasPrompt && !s.IsAgent():
		return RefuseField("command", "task.prompt-and-command")
	case s.Shell && len(s.Command) != 1:
		return RefuseField("shell", "task.shell-needs-line")
	case !s.IsAgent() && strings.TrimSpace(s.Command[0]) == "":
		return RefuseField("command", "task.no-program")
	case s.schedules() > 1:
		return RefuseField("cron", "task.two-schedules")
	case s.IsAgent() && Value(s.KeepChildren):
		return RefuseField("keepChildren", "task.commands-only")
	}
	if !s.IsAgent() {
		// These would promise a confinement or a cap that a command does not get.
		for _, name := range []string{"access", "network", "budget"} {
			if f, _ := FindField(name); !f.In(s).IsZero() {
				return RefuseField(name, "task.agents-only")
			}
		}
	}
	return s.validateEach()
}

func (s *Spec) schedules() (count int) {
	for _, f := range ScheduleFields() {
		if !f.In(s).IsZero() {
			count++
		}
	}
	return count
}

// ValidateFields checks each field that is set, on its own.
func (s *Spec) ValidateFields() error {
	for _, f := range Fields() {
		if v := f.In(s); !v.IsZero() {
			if err := f.check(reflect.Indirect(v).Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f Field) check(value any) error {
	switch v := value.(type) {
	case int:
		if v < f.Min || v > f.Max {
			return RefuseField(f.Name, "task.out-of-range", v, f.Min, f.Max)
		}
	case Duration:
		if f.Name == "every" && v.Std() < time.Second {
			return RefuseField(f.Name, "task.short-interval")
		} else if f.Name == "stallAfter" && v == 0 {
			return RefuseField(f.Name, "task.always-on")
		}
	case Budget:
		_, _, err := v.Parse()
		return Blame(f.Name, err)
	case CLI:
		if _, err := SplitWords(v.Args); err != nil {
			return Blame(f.Name, err)
		}
		return f.checkText(v.Command + v.Args)
	case []string:
		for _, item := range v {
			if err := f.checkString(item); err != nil {
				return err
			}
		}
		return f.checkText(strings.Join(v, " "))
	case map[string]string:
		var all strings.Builder
		for name, text := range v {
			if name == "" || strings.ContainsAny(name, "= \t\n") {
				return RefuseField(f.Name, "task.bad-variable", message.Quote(name, 40))
			}
			all.WriteString(name + text)
		}
		return f.checkText(all.String())
	case string:
		return f.checkString(v)
	}
	return nil
}

func (f Field) checkText(text string) error {
	limit, stated := MaxTextBytes, "64 KiB"
	switch f.Name {
	case "prompt":
		limit, stated = MaxPromptBytes, "2 MiB"
	case "title":
		limit, stated = 1<<10, "1 KiB"
	}
	if len(text) > limit {
		return Refusal(TooLarge, message.New("common.about", f.Key, message.New("task.too-large", stated))).Of(f.Name)
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return RefuseField(f.Name, "task.not-text")
	}
	return nil
}

func (f Field) checkString(text string) error {
	if err := f.checkText(text); err != nil {
		return err
	}
	if f.Enum != nil && !slices.Contains(f.Enum, text) {
		return RefuseField(f.Name, "task.not-a-choice", message.Quote(text, 40), strings.Join(f.Enum, ", "))
	}
	if rule := f.triggerRule(); rule != nil && rule.check != nil {
		return Blame(f.Name, rule.check(text))
	}
	switch f.Name {
	case "name":
		return CheckName(text)
	case "deadline":
		return Blame(f.Name, checkCron(text))
	case "timezone":
		_, err := schedule.Zone(text)
		return Blame(f.Name, err)
	case "model", "effort", "session", "base":
		// Each becomes an argument of a program, and must not pass for an option.
		if text[0] == '-' || strings.ContainsFunc(text, unicode.IsControl) {
			return RefuseField(f.Name, "task.like-an-option", message.Quote(text, 40))
		}
	case "allow":
		return Blame(f.Name, checkGrant(text))
	case "webhook":
		if u, err := url.Parse(text); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return RefuseField(f.Name, "task.bad-url", message.Quote(text, 60))
		}
	}
	return nil
}
