package settings

import "testing"

func TestDefaultsAreStoredInTheirProperSpelling(t *testing.T) {
	s, err := Default().With(map[string]any{"agent": "Claude Code", "fallback": "OpenCode", "timezone": "europe/berlin", "deadline": "7am", "budget": "2 USD", "effort": "High"})
	if err != nil {
		t.Fatal(err)
	}
	if d := s.Defaults; [...]string{d.Agent, d.Fallback, d.Timezone, d.Deadline, d.Effort} != [...]string{"claude", "opencode", "Europe/Berlin", "0 7 * * *", "high"} {
		t.Errorf("got %+v", d)
	}
}
