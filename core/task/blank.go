package task

import (
	"slices"
	"strings"
)

// mayBeEmpty are the fields that guard no run. For them, empty text means unset. An empty
// workdir is the task's own folder.
var mayBeEmpty = []string{
	"name", "title", "description", "prompt", "command", "shell", "workdir", "timezone", "priority", "difficulty",
	"agent", "model", "effort", "cli", "session", "fallback", "memory", "keepChildren", "webhook", "notify", "autoArchive", "ignoreDefaults",
}

// IsBlank is true for text that says nothing, as an unset shell variable gives.
func IsBlank(value any) bool {
	text, isText := value.(string)
	return isText && strings.TrimSpace(text) == ""
}

// RefuseBlank keeps a slip from taking away a limit, a condition or a schedule.
func (f Field) RefuseBlank(value any) error {
	if !IsBlank(value) || slices.Contains(mayBeEmpty, f.Name) {
		return nil
	}
	return RefuseField(f.Name, "task.blank", f.Key)
}
