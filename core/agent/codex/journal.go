package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"errand/core/agent"
	"errand/core/lazy"
	"errand/core/task"
)

var patchedFile = lazy.Regexp(`\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|\n)`)

type tokenCount struct {
	Total usage `json:"total_token_usage"`
	Last  usage `json:"last_token_usage"`
}

// Journal reads the file in which Codex records a session. Only that has usage windows, tokens
// while a turn lasts, and the commands that the sandbox refused at once. The format is Codex's
// own affair, so nothing here is needed for a verdict.
func (c *dialect) Journal(r *agent.Reader, line []byte) {
	type window struct {
		Used     float64 `json:"used_percent"`
		Minutes  int     `json:"window_minutes"`
		ResetsAt int64   `json:"resets_at"`
	}
	var e struct {
		Payload struct {
			Type, Input string
			Output      json.RawMessage
			Info        tokenCount
			Item        journalItem
			Limits      struct{ Primary, Secondary window } `json:"rate_limits"`
		}
	}
	if !agent.Decode(line, &e) {
		return
	}
	switch p := e.Payload; p.Type {
	case "token_count":
		if total := p.Info.Total.sum(); total > c.journaled {
			c.journaled, r.Total.Tokens = total, max(total, r.Total.Tokens)
			r.Round.Tokens += p.Info.Last.sum()
		}
		for _, w := range []window{p.Limits.Primary, p.Limits.Secondary} {
			if w.Minutes > 0 {
				name := cmp.Or(map[int]string{300: "five_hour", 10080: "seven_day"}[w.Minutes], fmt.Sprintf("%d_minute", w.Minutes))
				r.SetQuota(name, w.Used/100, w.ResetsAt)
			}
		}
	case "item_completed":
		r.AddSubAgent(p.Item.SubAgent)
	case "custom_tool_call":
		for _, found := range patchedFile().FindAllStringSubmatch(p.Input, agent.MaxOpenCalls) {
			if c.patched = found[1]; r.OfferFolder(filepath.Dir(c.patched)) != "" {
				break
			}
		}
	case "custom_tool_call_output", "function_call_output":
		for _, text := range append(agent.TextsOf(p.Output), agent.TextOf(p.Output)) {
			c.journalOutput(r, agent.Head(text, agent.MaxMessageBytes))
		}
	}
}

func (c *dialect) journalOutput(r *agent.Reader, text string) {
	var command struct {
		ExitCode int `json:"exit_code"`
		Output   string
	}
	if agent.Decode([]byte(text), &command) {
		r.FindSandboxDenial(shell, "", agent.Clip(command.Output, agent.MaxResultBytes), command.ExitCode != 0)
	} else if _, why, stopped := strings.Cut(agent.Head(text, agent.MaxDetailBytes), hookRefusal); stopped {
		r.Deny(task.Denial{Tool: shell, Detail: why})
	} else if strings.HasPrefix(strings.TrimPrefix(text, "Script error:\n"), "patch rejected: ") && c.patched != "" {
		c.explained = true
		r.Refused(agent.NewCall("apply_patch", agent.Object{"path": c.patched}))
	}
}
