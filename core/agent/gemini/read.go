package gemini

import (
	"cmp"
	"strings"

	"errand/core/agent"
	"errand/core/message"
)

// dialect reads Gemini CLI's stream-json, whose messages come in pieces.
type dialect struct {
	text     []byte
	trouble  string // the last error event, which the result does not repeat
	finish   string // why the last answer ended, as the preloaded script tells
	recorded map[string]bool
}

// cutOff are the reasons for which an answer ends before the model has finished it.
var cutOff = map[string]agent.FaultKind{
	"MAX_TOKENS": agent.Overrun, "SAFETY": agent.Refusal, "RECITATION": agent.Refusal, "BLOCKLIST": agent.Refusal, "PROHIBITED_CONTENT": agent.Refusal, "SPII": agent.Refusal,
}

func (g *dialect) Stdout(r *agent.Reader, line []byte) {
	var e struct {
		Type, Role, Content, Status, Output, Message string
		Reason                                       string
		Session                                      string `json:"session_id"`
		Tool                                         string `json:"tool_name"`
		CallID                                       string `json:"tool_id"`
		Parameters                                   agent.Object
		Error                                        struct{ Type, Message string }
		Stats                                        struct {
			Tokens int64 `json:"total_tokens"`
		}
	}
	if !agent.Decode(line, &e) {
		return
	}
	switch e.Type {
	case "init":
		r.SetSession(e.Session)
	case "message":
		if e.Role == "assistant" {
			r.Answered()
			if g.text = append(g.text, e.Content...); len(g.text) > 2*agent.MaxMessageBytes {
				g.text = []byte(agent.Clip(string(g.text), agent.MaxMessageBytes))
			}
		}
	case "tool_use":
		g.End(r)
		r.Called(e.CallID, agent.NewCall(e.Tool, e.Parameters))
	case "tool_result":
		if e.Error.Type == "tool_not_registered" || e.Error.Type == "policy_violation" || strings.HasPrefix(e.Error.Message, "Path not in workspace") {
			r.Refused(r.Open[e.CallID])
		}
		r.Returned(e.CallID, cmp.Or(e.Output, e.Error.Message), e.Status != "success" || commandFailed(e.Output))
	case "finish":
		g.finish = e.Reason
	case "error":
		g.trouble = e.Message
		r.Notice(e.Message)
	case "result":
		g.End(r)
		r.Round.Tokens += e.Stats.Tokens
		switch {
		case e.Status == "success" && !r.Active && g.trouble == "": // which is all that it says when the request would not fit
			r.Fail(agent.OwnFault(agent.Lost, message.New("trouble.context-full")))
		case e.Status == "success" && cutOff[g.finish] != "" && agent.ReadStatus(r.Final).Word == "":
			r.Fail(&agent.Fault{Kind: cutOff[g.finish], Text: "finish reason: " + g.finish})
		case e.Status == "success":
			r.Finish()
		case e.Error.Message == "" && strings.Contains(g.trouble, "no final response text"): // its advice on the context is a guess
			r.Fail(&agent.Fault{Kind: agent.Other, Text: agent.Head(g.trouble, agent.MaxDetailBytes)})
		default:
			cause, _, _ := strings.Cut(cmp.Or(e.Error.Message, g.trouble), "\n") // advice for a person follows
			r.Fail(r.Classify(0, strings.Trim(cause, "[]")))
		}
	}
}

func (g *dialect) Stderr(r *agent.Reader, line string) {
	r.StartupError(line, agent.Lost, "Error resuming session")
	r.StartupError(line, agent.Auth, "Please set an Auth method", "Invalid auth method", "Error authenticating", "must specify the GEMINI_API_KEY")
	r.StartupError(line, agent.Setup, "Unknown argument", "Invalid values:")
	if line == unguarded {
		r.Fail(agent.OwnFault(agent.Setup, message.New("trouble.tools-unguarded")))
	}
	if strings.HasPrefix(line, "Attempt ") && strings.Contains(line, "Retrying") {
		g.End(r)
		r.Retrying(r.Classify(0, line))
	}
}

// End closes the message that is being gathered.
func (g *dialect) End(r *agent.Reader) {
	r.Say(string(g.text))
	g.text = nil
}
