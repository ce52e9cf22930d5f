package round

import (
	"testing"

	"errand/core/settings"
	"errand/core/task"
)

func TestHostsAreRefusedWhereTheyCannotBeKept(t *testing.T) {
	for name, kept := range map[string]bool{"claude": true, "codex": true, "gemini": false, "opencode": false} {
		spec := task.Spec{Prompt: "Work", Agent: "claude", Fallback: name, Allow: []string{"host:example.com"}}
		if err := Validate(spec, settings.Default()); (err == nil) != kept {
			t.Errorf("%s: %v", name, err)
		}
	}
}
