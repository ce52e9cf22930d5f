package opencode

import (
	"cmp"
	"strings"

	"errand/core/agent"
	"errand/core/lazy"
	"errand/core/task"
)

// dialect reads the events of opencode run --format json, which have no end of their own.
type dialect struct{}

// kinds sorts the errors that OpenCode has a name for.
var kinds = map[string]agent.FaultKind{
	"ProviderAuthError": agent.Auth, "ContextOverflowError": agent.Lost, "ContentFilterError": agent.Refusal, "MessageOutputLengthError": agent.Overrun,
}

func (dialect) Stdout(r *agent.Reader, line []byte) {
	var e struct {
		Type, SessionID string
		SubAgent        string // its name, in what subagents.mjs adds
		Part            struct {
			Text, Tool, CallID, Reason string
			Cost                       float64
			State                      struct {
				Status, Output, Error string
				Input                 agent.Object
				Metadata              struct{ Exit int }
			}
			Tokens struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
		Error struct {
			Name string
			Data struct {
				Message    string
				StatusCode int
			}
		}
	}
	if !agent.Decode(line, &e) {
		return
	}
	r.SetSession(e.SessionID)
	part := e.Part
	failed := part.State.Status == "error" || part.State.Metadata.Exit != 0
	switch e.Type {
	case "step_start":
		r.Answered()
	case "text":
		r.Say(part.Text)
	case "user":
		r.UserSaid(part.Text)
	case "sub_agent_text":
		r.SubAgentSaid(e.SubAgent, part.Text)
	case "sub_agent_tool":
		r.SubAgentCalled(e.SubAgent, agent.NewCall(part.Tool, part.State.Input), cmp.Or(part.State.Error, part.State.Output), failed)
	case "tool_use":
		c := agent.NewCall(part.Tool, part.State.Input)
		r.Called(part.CallID, c)
		if tool, _ := part.State.Input["tool"].(string); part.Tool == "invalid" && strings.Contains(part.State.Output, "unavailable tool") {
			r.Deny(task.Denial{Tool: agent.Head(tool, agent.MaxDetailBytes)})
		} else if _, path, guarded := strings.Cut(part.State.Error, guardRefusal); guarded {
			r.Refused(agent.NewCall(part.Tool, agent.Object{"path": path}))
		} else if agent.ContainsAny(part.State.Error, "rejected permission", "a rule which prevents you") {
			r.Refused(c)
		}
		r.Returned(part.CallID, cmp.Or(part.State.Error, part.State.Output), failed)
	case "step_finish", "sub_agent_step":
		r.Round.USD += part.Cost
		r.Round.Tokens += part.Tokens.Input + part.Tokens.Output + part.Tokens.Reasoning + part.Tokens.Cache.Read + part.Tokens.Cache.Write
		if e.SubAgent == "" && part.Reason == "stop" {
			r.Finish()
		} else if e.SubAgent == "" && part.Reason == "length" {
			r.Fail(&agent.Fault{Kind: agent.Overrun, Text: "finish reason: length"})
		}
	case "error":
		f := r.Classify(e.Error.Data.StatusCode, cmp.Or(e.Error.Data.Message, e.Error.Name))
		f.Kind = cmp.Or(kinds[e.Error.Name], f.Kind)
		if f.Kind != agent.Other || r.Fault == nil { // its log has the cause of an "unexpected" error
			r.Fail(f)
		}
	}
}

// Recorded implements agent.Recorder.
func (d dialect) Recorded(r *agent.Reader, line []byte) { d.Stdout(r, line) }

var streamError = lazy.Regexp(`message="stream error".* session\.id=(\S+) small=false.* mode=(\S+).* error\.error="(?:AI_\w+: )?(.*?)"`)

func (dialect) Stderr(r *agent.Reader, line string) {
	r.StartupError(line, agent.Lost, "Session not found")
	r.StartupError(line, agent.Setup, "ProviderModelNotFoundError")
	if found := streamError().FindStringSubmatch(line); found != nil && (r.Fault == nil || r.Retries > 0) {
		if found[2] != "subagent" {
			r.SetSession(found[1])
		}
		r.Retrying(r.Classify(0, found[3]))
	}
}

func (dialect) End(*agent.Reader) {}
