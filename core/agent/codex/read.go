package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"errand/core/agent"
	"errand/core/task"
)

const shell = "shell"

// dialect reads the events of codex exec --json.
type dialect struct {
	patched   string // the file that the journal's last patch may not write to
	rejected  string // why a patch was rejected, as standard error has it
	explained bool   // the journal has named a rejected patch's file
	journaled int64  // the session's tokens, as the journal last gave them
	subAgents map[string]subAgent
}

// streamItem is a step, as an event has it.
type streamItem struct {
	ID, Type, Text, Message, Status string
	Command, Server, Tool, Query    string
	Output                          string `json:"aggregated_output"`
	Prompt                          string
	Receivers                       []string `json:"receiver_thread_ids"`
	Arguments                       agent.Object
	Changes                         []struct{ Path string }
	Result                          struct{ Content json.RawMessage }
	Error                           struct{ Message string }
}

type usage struct {
	Input  int64 `json:"input_tokens"` // includes the cached
	Output int64 `json:"output_tokens"`
}

func (u usage) sum() int64 { return u.Input + u.Output }

// shellLine gives the line that a shell was started with, if that is what the words do.
func shellLine(words []string) string {
	if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return ""
}

func (c *dialect) Stdout(r *agent.Reader, line []byte) {
	var e struct {
		Type, Message string
		Thread        string `json:"thread_id"`
		Item          streamItem
		Error         struct{ Message string }
		Usage         usage
	}
	if !agent.Decode(line, &e) {
		return
	}
	switch e.Type {
	case "thread.started":
		r.SetSession(e.Thread)
	case "turn.started":
		r.Finished = false
	case "item.started", "item.completed":
		c.item(r, &e.Item, e.Type == "item.completed")
	case "error": // only turn.failed is a failure
		if cause, ok := strings.CutPrefix(e.Message, "Reconnecting..."); ok {
			r.Retrying(r.Classify(0, cause))
			if !strings.Contains(cause, "waiting for network") {
				r.Retries = 1 // its numbered tries end within seconds, in a failure or on another transport
			}
		}
	case "turn.failed":
		f := r.Classify(0, e.Error.Message)
		if strings.Contains(f.Text, "with your ChatGPT plan") { // which does not include Codex
			f.Kind = agent.Credit
		}
		r.Fail(f)
	case "turn.completed":
		r.Total.Tokens = e.Usage.sum()
		r.Finish()
	}
}

func (*dialect) item(r *agent.Reader, item *streamItem, completed bool) {
	var c agent.Call
	switch item.Type {
	case "agent_message":
		if completed {
			r.Say(item.Text)
		}
		return
	case "reasoning":
		r.Answered()
		return
	case "error":
		r.Notice(item.Message)
		return
	case "command_execution":
		words, _ := task.SplitWords(agent.Head(item.Command, agent.MaxResultBytes))
		c = agent.NewCall(shell, agent.Object{"command": cmp.Or(shellLine(words), item.Command)})
	case "collab_tool_call":
		for _, session := range item.Receivers {
			r.AddSubAgent(session)
		}
		// To wait again is no loop.
		c = agent.NewCall(item.Tool, agent.Object{"prompt": cmp.Or(item.Prompt, strings.Join(item.Receivers, ", "), item.Tool), "id": item.ID})
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, change.Path)
		}
		// The event leaves out what changed, so two edits of one file must not pass for a loop.
		c = agent.NewCall("apply_patch", agent.Object{"path": strings.Join(paths, ", "), "id": item.ID})
	case "mcp_tool_call":
		c = agent.NewCall("mcp__"+item.Server+"__"+item.Tool, item.Arguments)
	case "web_search":
		c = agent.NewCall("web_search", agent.Object{"query": item.Query})
	default:
		return
	}
	if _, started := r.Open[item.ID]; !started {
		r.Called(item.ID, c)
	}
	if completed {
		if strings.Contains(item.Error.Message, "requires approval") {
			r.Refused(c)
		}
		r.Returned(item.ID, cmp.Or(item.Output, item.Error.Message, agent.TextOf(item.Result.Content)), item.Status == "failed" || item.Status == "declined")
	}
}

func (c *dialect) Stderr(r *agent.Reader, line string) {
	r.StartupError(line, agent.Lost, "no rollout found")
	r.StartupError(line, agent.Setup, "error: unexpected argument", "error: invalid value", "error: the argument", "Error loading config")
	if _, why, ok := strings.Cut(line, "error=patch rejected: "); ok {
		c.rejected = why
	}
}

func (c *dialect) End(r *agent.Reader) {
	if c.rejected != "" && !c.explained {
		r.Deny(task.Denial{Tool: "apply_patch", Detail: c.rejected})
	}
}
