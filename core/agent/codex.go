package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"errand/core/task"
)

const codexShell = "shell"

// codex reads the events of codex exec --json.
type codex struct {
	patched   string // the file that the journal's last patch may not write to
	rejected  string // why a patch was rejected, as standard error has it
	explained bool   // the journal has named a rejected patch's file
	journaled int64  // the session's tokens, as the journal last gave them
}

type codexItem struct {
	ID, Type, Text, Message, Status string
	Command, Server, Tool, Query    string
	Output                          string `json:"aggregated_output"`
	Arguments                       object
	Changes                         []struct{ Path string }
	Result                          struct{ Content json.RawMessage }
	Error                           struct{ Message string }
}

type codexUsage struct {
	Input  int64 `json:"input_tokens"` // includes the cached
	Output int64 `json:"output_tokens"`
}

func (c *codex) stdout(r *Reader, line []byte) {
	var e struct {
		Type, Message string
		Thread        string `json:"thread_id"`
		Item          codexItem
		Error         struct{ Message string }
		Usage         codexUsage
	}
	if !decode(line, &e) {
		return
	}
	switch e.Type {
	case "thread.started":
		r.setSession(e.Thread)
	case "turn.started":
		r.Finished = false
	case "item.started", "item.completed":
		c.item(r, &e.Item, e.Type == "item.completed")
	case "error": // only turn.failed is a failure
		if cause, ok := strings.CutPrefix(e.Message, "Reconnecting..."); ok {
			r.retrying(r.classify(0, cause))
			if !strings.Contains(cause, "waiting for network") {
				r.Retries = 1 // its numbered tries end within seconds, in a failure or on another transport
			}
		}
	case "turn.failed":
		r.fail(r.classify(0, e.Error.Message))
	case "turn.completed":
		r.Total.Tokens = e.Usage.Input + e.Usage.Output
		r.finish()
	}
}

func (*codex) item(r *Reader, item *codexItem, completed bool) {
	var c call
	switch item.Type {
	case "agent_message":
		if completed {
			r.say(item.Text)
		}
		return
	case "reasoning":
		r.answered()
		return
	case "error":
		r.notice(item.Message)
		return
	case "command_execution":
		if words, _ := task.SplitWords(Head(item.Command, maxResultBytes)); len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") {
			item.Command = words[2]
		}
		c = newCall(codexShell, object{"command": item.Command})
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, change.Path)
		}
		// The event leaves out what changed, so two edits of one file must not pass for a loop.
		c = newCall("apply_patch", object{"path": strings.Join(paths, ", "), "id": item.ID})
	case "mcp_tool_call":
		c = newCall("mcp__"+item.Server+"__"+item.Tool, item.Arguments)
	case "web_search":
		c = newCall("web_search", object{"query": item.Query})
	default:
		return
	}
	if _, started := r.open[item.ID]; !started {
		r.called(item.ID, c)
	}
	if completed {
		if strings.Contains(item.Error.Message, "requires approval") {
			r.refused(c)
		}
		r.returned(item.ID, cmp.Or(item.Output, item.Error.Message, textOf(item.Result.Content)), item.Status == "failed" || item.Status == "declined")
	}
}

func (c *codex) stderr(r *Reader, line string) {
	r.startupError(line, Lost, "no rollout found")
	r.startupError(line, Setup, "error: unexpected argument", "error: invalid value", "error: the argument", "Error loading config")
	if _, why, ok := strings.Cut(line, "error=patch rejected: "); ok {
		c.rejected = why
	}
}

func (c *codex) end(r *Reader) {
	if c.rejected != "" && !c.explained {
		r.deny(task.Denial{Tool: "apply_patch", Detail: c.rejected})
	}
}

var patchedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|\n)`)
})

// Journal reads a line of the file in which Codex records a session. Only that has usage
// windows, tokens while a turn lasts, and the commands that the sandbox refused at once.
// The format is Codex's own affair, so nothing here is needed for a verdict.
func (r *Reader) Journal(line []byte, now time.Time) []task.Event {
	type window struct {
		Used     float64 `json:"used_percent"`
		Minutes  int     `json:"window_minutes"`
		ResetsAt int64   `json:"resets_at"`
	}
	var e struct {
		Payload struct {
			Type, Input string
			Output      json.RawMessage
			Info        struct {
				Total codexUsage `json:"total_token_usage"`
				Last  codexUsage `json:"last_token_usage"`
			}
			Limits struct{ Primary, Secondary window } `json:"rate_limits"`
		}
	}
	r.now, r.events = now, nil
	c, isCodex := r.dialect.(*codex)
	if !isCodex || !decode(line, &e) {
		return nil
	}
	switch p := e.Payload; p.Type {
	case "token_count":
		if total := p.Info.Total.Input + p.Info.Total.Output; total > c.journaled {
			c.journaled, r.Total.Tokens = total, max(total, r.Total.Tokens)
			r.Round.Tokens += p.Info.Last.Input + p.Info.Last.Output
		}
		for _, w := range []window{p.Limits.Primary, p.Limits.Secondary} {
			if w.Minutes > 0 {
				name := cmp.Or(map[int]string{300: "five_hour", 10080: "seven_day"}[w.Minutes], fmt.Sprintf("%d_minute", w.Minutes))
				r.setQuota(name, w.Used/100, w.ResetsAt)
			}
		}
	case "custom_tool_call":
		for _, found := range patchedFile().FindAllStringSubmatch(p.Input, maxOpenCalls) {
			if c.patched = found[1]; r.allowFolder(filepath.Dir(c.patched)) != "" {
				break
			}
		}
	case "custom_tool_call_output", "function_call_output":
		for _, text := range append(textsOf(p.Output), textOf(p.Output)) {
			c.journalOutput(r, Head(text, maxMessageBytes))
		}
	}
	return r.events
}

func (c *codex) journalOutput(r *Reader, text string) {
	var command struct {
		ExitCode int `json:"exit_code"`
		Output   string
	}
	if decode([]byte(text), &command) {
		r.findSandboxDenial(codexShell, "", Clip(command.Output, maxResultBytes), command.ExitCode != 0)
	} else if strings.HasPrefix(strings.TrimPrefix(text, "Script error:\n"), "patch rejected: ") && c.patched != "" {
		c.explained = true
		r.refused(newCall("apply_patch", object{"path": c.patched}))
	}
}
