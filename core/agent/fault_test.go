package agent

import (
	"testing"

	"errand/core/sandbox"
)

func TestAStatusOutweighsAStrayWord(t *testing.T) {
	for _, c := range []struct {
		status int
		text   string
		want   FaultKind
	}{
		{400, "tools.7.input_schema: the property timeout is invalid", Other},
		{0, "API Error: 400 the name mcp__connect__find_everything is too long", Other},
		{503, "the authentication service is unavailable", Offline},
		{400, "API key not valid", Auth},
		{0, "connection refused", Offline},
	} {
		if got := NewReader(Claude, sandbox.Policy{}).classify(c.status, c.text).Kind; got != c.want {
			t.Errorf("%d %s: %s, want %s", c.status, c.text, got, c.want)
		}
	}
}
