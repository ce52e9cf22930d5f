package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"errand/core/agent"
)

// ownWords begin what Claude Code itself records as the user's.
var ownWords = []string{"<command-", "<local-command-", "<task-notification", "<system-reminder", "[Request interrupted"}

// Recorded implements agent.Recorder.
func (c *dialect) Recorded(r *agent.Reader, line []byte) {
	var e struct {
		Type                     string
		IsMeta, IsCompactSummary bool
		Message                  struct {
			Model   string
			Content json.RawMessage
		}
	}
	if !agent.Decode(line, &e) || e.IsMeta || e.IsCompactSummary || e.Message.Model == "<synthetic>" || e.Type != "user" && e.Type != "assistant" {
		return
	}
	c.Stdout(r, line) // its answers and tool calls are as in the stream
	text := agent.TextOf(e.Message.Content)
	if e.Type == "user" && !slices.ContainsFunc(ownWords, func(start string) bool { return strings.HasPrefix(text, start) }) {
		r.UserSaid(text)
	}
}
