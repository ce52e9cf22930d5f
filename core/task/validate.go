package task

import (
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/core/schedule"
)

// Validate checks that a definition is whole and that its fields agree.
func (s *Spec) Validate() error {
	if err := s.ValidateFields(); err != nil {
		return err
	}
	switch hasPrompt := strings.TrimSpace(s.Prompt) != ""; {
	case !hasPrompt && s.IsAgent():
		return FieldErrorf("prompt", "a task needs a prompt or a command")
	case hasPrompt && !s.IsAgent():
		return FieldErrorf("command", "a task has a prompt or a command, not both")
	case s.Shell && len(s.Command) != 1:
		return FieldErrorf("shell", "it needs a command that is one line of text")
	case !s.IsAgent() && strings.TrimSpace(s.Command[0]) == "":
		return FieldErrorf("command", "the program's name is empty")
	case s.Cron != "" && (s.Every != 0 || s.At != ""), s.Every != 0 && s.At != "":
		return FieldErrorf("cron", "a task has at most one of cron, every and at")
	case s.IsAgent() && Value(s.KeepChildren):
		return FieldErrorf("keepChildren", "only a command may leave processes behind")
	}
	if !s.IsAgent() {
		// These would promise a confinement or a cap that a command does not get.
		for _, name := range []string{"access", "network", "budget"} {
			if f, _ := FindField(name); !f.In(s).IsZero() {
				return FieldErrorf(name, "it applies to agents only; a command runs with all your rights")
			}
		}
	}
	return nil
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
			return FieldErrorf(f.Name, "%d is not between %d and %d", v, f.Min, f.Max)
		}
	case Duration:
		if f.Name == "every" && v.Std() < time.Second {
			return FieldErrorf(f.Name, "the shortest interval is 1s")
		} else if f.Name == "stallAfter" && v == 0 {
			return FieldErrorf(f.Name, "it cannot be switched off; give a long time instead")
		}
	case Budget:
		_, _, err := v.Parse()
		return f.blame(err)
	case CLI:
		if _, err := SplitWords(v.Args); err != nil {
			return f.blame(err)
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
				return FieldErrorf(f.Name, "%.40q is not a variable's name", name)
			}
			all.WriteString(name + text)
		}
		return f.checkText(all.String())
	case string:
		return f.checkString(v)
	}
	return nil
}

func (f Field) blame(err error) error {
	if err == nil {
		return nil
	}
	return FieldErrorf(f.Name, "%v", err)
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
		return &Error{Code: TooLarge, Field: f.Name, Message: f.Key + ": it is larger than the limit of " + stated}
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return FieldErrorf(f.Name, "it holds bytes that are not text")
	}
	return nil
}

func (f Field) checkString(text string) error {
	if err := f.checkText(text); err != nil {
		return err
	}
	if f.Enum != nil && !slices.Contains(f.Enum, text) {
		return FieldErrorf(f.Name, "%.40q is not one of %s", text, strings.Join(f.Enum, ", "))
	}
	switch f.Name {
	case "name":
		return CheckName(text)
	case "cron", "deadline":
		_, err := schedule.ParseCron(text)
		return f.blame(err)
	case "timezone":
		_, err := schedule.Zone(text)
		return f.blame(err)
	case "model", "effort", "session", "base":
		// Each becomes an argument of a program, and must not pass for an option.
		if text[0] == '-' || strings.ContainsFunc(text, unicode.IsControl) {
			return FieldErrorf(f.Name, "%.40q may not start with a dash or span lines", text)
		}
	case "allow":
		return f.blame(checkGrant(text))
	case "webhook":
		if u, err := url.Parse(text); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return FieldErrorf(f.Name, "%.60q is not an http or https URL", text)
		}
	}
	return nil
}
