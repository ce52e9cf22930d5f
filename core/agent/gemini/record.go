package gemini

import (
	"encoding/json"
	"time"

	"errand/core/agent"
)

// Recorded implements agent.Recorder. A message is written again each time that it grows.
func (g *dialect) Recorded(r *agent.Reader, line []byte) {
	var e struct {
		ID, Type  string
		Timestamp time.Time
		Content   json.RawMessage
		ToolCalls []struct {
			ID, Name, Status string
			Args             agent.Object
			Result           []struct {
				FunctionResponse struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if !agent.Decode(line, &e) || e.Timestamp.Before(r.Began) {
		return
	}
	isNew := func(id string) bool {
		if g.recorded == nil {
			g.recorded = map[string]bool{}
		}
		known := g.recorded[id]
		g.recorded[id] = true
		return !known
	}
	if text := agent.TextOf(e.Content); e.Type == "user" && isNew(e.ID) {
		r.UserSaid(text)
	} else if e.Type == "gemini" && text != "" && isNew(e.ID) {
		r.Say(text)
	}
	for _, call := range e.ToolCalls {
		if len(call.Result) > 0 && isNew(call.ID) {
			result := call.Result[0].FunctionResponse.Response
			r.Ran(call.ID, agent.NewCall(call.Name, call.Args), result.Output+result.Error, call.Status != "success")
		}
	}
}
