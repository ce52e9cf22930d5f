package settings

import (
	"strings"
	"testing"

	"errand/core/task"
)

func TestProfile(t *testing.T) {
	s := Default()
	s.Agents = map[string]Agent{
		"claude": {Command: "/bin/wrapper"}, "deep": {Adapter: "codex", Model: "big"}, "win": {Command: `C:\npm\Gemini.CMD`}, "empty": {Model: "m"},
	}
	for _, c := range []struct {
		spec                    task.Spec
		command, adapter, model string
	}{
		{task.Spec{Agent: "claude"}, "/bin/wrapper", "claude", ""},
		{task.Spec{Agent: "opencode"}, "opencode", "opencode", ""},
		{task.Spec{Agent: "deep"}, "codex", "codex", "big"},
		{task.Spec{Agent: "deep", Model: "small"}, "codex", "codex", "small"},
		{task.Spec{Agent: "win"}, `C:\npm\Gemini.CMD`, "gemini", ""},
		{task.Spec{Agent: "claude", CLI: &task.CLI{Command: "aider"}}, "aider", "", ""},
	} {
		if p, err := s.Profile(c.spec); err != nil || p.Command != c.command || p.Traits().Name != c.adapter || p.Model != c.model {
			t.Errorf("%+v: %+v, %v", c.spec, p, err)
		}
	}
	for want, spec := range map[string]task.Spec{
		"not an agent":      {Agent: "nobody"},
		"names no program":  {Agent: "empty"},
		"not a placeholder": {Agent: "codex", CLI: &task.CLI{Args: "{{promt}}"}},
		"cannot be read":    {Agent: "codex", CLI: &task.CLI{Args: "'open"}},
	} {
		if _, err := s.Profile(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", spec, err, want)
		}
	}
}
