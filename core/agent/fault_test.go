package agent

import (
	"testing"
	"time"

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
		{0, "Selected model is at capacity. Please try a different model.", Offline},
		{429, "No capacity available for model pro on the server", Offline},
		{0, "Your workspace is out of credits. Add credits to continue.", Credit},
		{0, "You hit your spend cap set in your workspace.", Credit},
		{0, "You've hit your usage limit. Buy more credits, or try again at 3:20 PM.", Limit},
		{0, "Your quota will reset after 2h.", Limit},
		{0, "write failed: Disk quota exceeded", Other},
		{400, "the property quota is not allowed", Other},
		{403, "this API needs a quota project", Auth},
		{0, "stream disconnected before completion: Incomplete response returned, reason: content_filter", Refusal},
		{400, "Your prompt was flagged as potentially violating our usage policy", Refusal},
		{0, "Incomplete response returned, reason: max_output_tokens", Overrun},
		{400, "max_output_tokens must be at least 16", Other},
		{0, "API Error: The input token count (1200000) exceeds the maximum number of tokens allowed", Lost},
	} {
		if got := NewReader(Plain, sandbox.Policy{}).Classify(c.status, c.text).Kind; got != c.want {
			t.Errorf("%d %s: %s, want %s", c.status, c.text, got, c.want)
		}
	}
}

func TestResetTime(t *testing.T) {
	sampled := time.Date(2027, 1, 2, 13, 20, 30, 0, time.UTC)
	for text, want := range map[string]string{
		"You've hit your limit · resets 3:20pm (UTC)":                             "2027-01-02T15:21:00Z",
		"You've hit your limit · resets Jan 5, 8:20am (America/New_York)":         "2027-01-05T13:21:00Z",
		"Claude usage limit reached. Your limit will reset at 8pm (Asia/Kolkata)": "2027-01-02T14:31:00Z",
		"try again at 9:05 AM.":                   "2027-01-03T09:06:00Z",
		"try again at 1:19 PM.":                   "2027-01-02T13:20:00Z",
		"try again in 5 days 22 hours 11 minutes": "2027-01-08T11:31:30Z",
		"Your quota will reset after 1h2m3s.":     "2027-01-02T14:22:33Z",
		"try again later":                         "1970-01-01T00:00:00Z",
		"try again at 31:99 PM":                   "1970-01-01T00:00:00Z",
	} {
		if got := resetTime(text, sampled).Std().UTC().Format(time.RFC3339); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}
