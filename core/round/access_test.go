package round

import (
	"testing"

	"errand/core/settings"
	"errand/core/task"
)

func TestHostsAreRefusedWhereTheyCannotBeKept(t *testing.T) {
	s := settings.Default()
	s.Agents = map[string]settings.Agent{"other": {Command: "other"}}
	for name, kept := range map[string]bool{"claude": true, "codex": true, "gemini": true, "opencode": true, "other": false} {
		spec := task.Spec{Prompt: "Work", Agent: "claude", Fallback: name, Allow: []string{"host:example.com"}}
		if err := Validate(spec, s); (err == nil) != kept {
			t.Errorf("%s: %v", name, err)
		}
	}
}
