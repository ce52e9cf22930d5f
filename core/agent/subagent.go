package agent

import (
	"slices"
	"strconv"

	"errand/core/task"
)

const maxSubAgents = 1000

// Delegator is a Journaler whose sub-agents' work is only in journals of their own.
type Delegator interface {
	SubAgentJournal(r *Reader, session string, line []byte)
}

// AddSubAgent has a session's journal read from now on.
func (r *Reader) AddSubAgent(session string) {
	if IsSessionID(session) && session != r.Session && !slices.Contains(r.SubAgents, session) && len(r.SubAgents) < maxSubAgents {
		r.SubAgents = append(r.SubAgents, session)
	}
}

// SubAgentCalled records a sub-agent's tool call with its result. That says nothing of how the
// agent's own turn stands.
func (r *Reader) SubAgentCalled(name string, c Call, output string, failed bool) {
	r.Calls++
	id, tool := "sub-agent-"+strconv.Itoa(r.Calls), Head(name, MaxDetailBytes)+": "+c.tool
	output = Clip(output, MaxResultBytes)
	r.emit(task.Event{Kind: "tool", Tool: tool, Text: c.text, CallID: id})
	r.emit(task.Event{Kind: "result", Tool: tool, Text: output, CallID: id, Failed: failed})
	if c.command != "" {
		r.FindSandboxDenial(c.tool, c.command, output, failed)
	}
}

// SubAgentSaid records a sub-agent's message, which is never the report.
func (r *Reader) SubAgentSaid(name, text string) {
	if text != "" {
		r.Notice(name + ": " + text)
	}
}
