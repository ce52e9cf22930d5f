package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"errand/core/agent"
)

// journalItem is a finished step, as a journal has it.
type journalItem struct {
	ID, Type, Status, Server, Tool, Query, Stdout string
	SubAgent                                      string `json:"agent_thread_id"`
	Command                                       []string
	Output                                        string `json:"aggregated_output"`
	Changes, Arguments                            agent.Object
	Content                                       json.RawMessage
	Result                                        struct{ Content json.RawMessage }
}

// call gives the tool call that the step is, if it is one.
func (item *journalItem) call() (c agent.Call, output string, ok bool) {
	switch item.Type {
	case "CommandExecution":
		return agent.NewCall(shell, agent.Object{"command": cmp.Or(shellLine(item.Command), strings.Join(item.Command, " "))}), item.Output, true
	case "FileChange":
		return agent.NewCall("apply_patch", agent.Object{"path": strings.Join(slices.Sorted(maps.Keys(item.Changes)), ", ")}), item.Stdout, true
	case "McpToolCall":
		return agent.NewCall("mcp__"+item.Server+"__"+item.Tool, item.Arguments), agent.TextOf(item.Result.Content), true
	case "WebSearch":
		return agent.NewCall("web_search", agent.Object{"query": item.Query}), "", true
	}
	return c, "", false
}

func (item *journalItem) failed() bool { return item.Status == "failed" || item.Status == "declined" }

// Recorded implements agent.Recorder.
func (*dialect) Recorded(r *agent.Reader, line []byte) {
	var e struct {
		Payload struct {
			Type string
			Item journalItem
		}
	}
	if !agent.Decode(line, &e) || e.Payload.Type != "item_completed" {
		return
	}
	item := &e.Payload.Item
	if c, output, ok := item.call(); ok {
		r.Ran(item.ID, c, output, item.failed())
	} else if item.Type == "UserMessage" {
		r.UserSaid(agent.TextOf(item.Content))
	} else if item.Type == "AgentMessage" {
		r.Say(agent.TextOf(item.Content))
	}
}
