package autoqueue

import (
	"cmp"
	"reflect"
	"sync"
	"time"

	"errand/core/api/wire"
	"errand/core/settings"
	"errand/core/task"
	"errand/core/taskfile"
)

// option pairs one of autoqueue's per-task options with a task field.
type option struct {
	older, field string
	config       string // its name in /config, if it has a default there
}

var options = [...]option{
	{"priority", "priority", "priority"},
	{"schedule", "at", ""},
	{"cron", "cron", ""},
	{"deadline", "deadline", "defaultDeadline"},
	{"webhook", "webhook", "webhook"},
	{"workspace", "workdir", "workspace"},
	{"agentPreset", "agent", "agentPreset"},
	{"maxGoalRounds", "maxRounds", "maxGoalRounds"},
	{"maxBlockedResumes", "maxUnblocks", "maxBlockedResumes"},
	{"timeoutMs", "timeout", ""},
	{"autoArchive", "autoArchive", "autoArchive"},
	{"stallThreshold", "stallThreshold", "stallThreshold"},
	{"unknownThreshold", "maxUnreachable", "unknownThreshold"},
	{"maxAttempts", "maxAttempts", "maxAttempts"},
}

var fields = sync.OnceValue(func() map[string]task.Field {
	byName := map[string]task.Field{}
	for _, f := range task.Fields() {
		byName[f.Name] = f
	}
	return byName
})

// refuseBlankLimits is for a request. The plugin's ledger may hold such values, and
// its config is cleared with them.
func refuseBlankLimits(f wire.Fields) {
	for _, name := range []string{"deadline", "timeoutMs", "maxGoalRounds", "maxBlockedResumes", "stallThreshold", "unknownThreshold", "maxAttempts"} {
		if task.IsBlank(wire.Get[any](f, name)) {
			f.Refuse(name, "autoqueue.blank")
		}
	}
}

// read gives the option, sent under name, as a value for a patch. Null and "" give nil.
func (o option) read(f wire.Fields, name string) any {
	if given := wire.Get[any](f, name); given == nil || task.IsBlank(given) {
		return nil
	}
	switch fields()[o.field].Type.Kind() {
	case reflect.Int64:
		if wire.Get[float64](f, name) < 1 {
			f.Refuse(name, "autoqueue.below-one")
		}
		return f.Duration(name, time.Millisecond)
	case reflect.Int:
		return wire.Get[int](f, name)
	case reflect.Bool:
		return wire.Get[bool](f, name)
	default:
		return f.Text(name)
	}
}

// of gives the option's value in spec, or nil if it is unset.
func (o option) of(spec *task.Spec) any {
	v := fields()[o.field].In(spec)
	if v.IsZero() {
		return nil
	}
	value := reflect.Indirect(v).Interface()
	if d, ok := value.(task.Duration); ok {
		return d.Std().Milliseconds()
	}
	return value
}

// Definition translates a task's text, which may be empty, and the options beside it, in
// a request or a ledger row. An option overrides a header in the text. For a new task, stored is zero.
func Definition(content string, f wire.Fields, s *settings.Settings, stored task.Spec) (task.Patch, error) {
	if len(content) > task.MaxPromptBytes {
		return nil, task.Refuse(task.TooLarge, "autoqueue.content-too-large", task.MaxPromptBytes>>20)
	}
	patch := task.Patch{}
	if content != "" {
		var err error
		stored.Workdir = cmp.Or(f.Text("workspace"), stored.Workdir)
		if patch, err = taskfile.ParseFor([]byte(content), s, stored); err != nil {
			return nil, wire.Invalid("content", "common.plain", err)
		}
	}
	values := task.Patch{}
	for _, o := range options {
		if f.Has(o.older) {
			values[o.field] = o.read(f, o.older)
		}
	}
	if values["at"] != nil || values["cron"] != nil {
		delete(patch, "at")
		delete(patch, "cron")
		delete(patch, "every")
	}
	for field, value := range values {
		if value != nil || patch[field] == nil {
			patch[field] = value
		}
	}
	return patch, f.Err()
}
