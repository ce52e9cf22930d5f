package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"errand/core/agent"
	"errand/core/message"
	"errand/core/task"
)

// dialect reads Claude Code's stream-json. One process may hold several turns.
type dialect struct {
	limit    *agent.Fault // from the last rate_limit_event, if that was a refusal
	apiError string       // the CLI's name for the error of this turn
	ended    int64        // tokens of the turns that have a result
	counted  map[string]bool
}

type usage struct {
	Input   int64 `json:"input_tokens"`
	Output  int64 `json:"output_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
}

func (u usage) total() int64 { return u.Input + u.Output + u.Read + u.Written }

type block struct {
	Type, Text, ID, Name string
	Input                agent.Object
	CallID               string `json:"tool_use_id"`
	Content              json.RawMessage
	Failed               bool `json:"is_error"`
}

type event struct {
	Type, Subtype string
	UUID          string
	Session       string `json:"session_id"`
	Parent        string `json:"parent_tool_use_id"` // set inside a subagent
	Error         string
	Message       struct {
		ID      string
		Content []block
		Usage   usage
	}
	Tasks       []struct{}
	Servers     []struct{ Name, Status string } `json:"mcp_servers"`
	CallID      string                          `json:"tool_use_id"`
	RetryStatus int                             `json:"error_status"`
	RetryMS     int64                           `json:"retry_delay_ms"`
	RateLimit   struct {
		Status         string
		ResetsAt       int64
		IsUsingOverage bool
		UnifiedWindows map[string]struct {
			Utilization float64
			ResetsAt    int64
		}
	} `json:"rate_limit_info"`

	// Of a result.
	Failed bool   `json:"is_error"`
	Reason string `json:"terminal_reason"`
	Stop   string `json:"stop_reason"`
	Turns  *int   `json:"num_turns"`
	Local  string `json:"local_command"`
	Result string
	Errors []string
	Status int     `json:"api_error_status"`
	USD    float64 `json:"total_cost_usd"`
	Usage  usage
	Models map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		CostUSD                                                                   float64
	} `json:"model_usage_since_last_result"`
	Denials []struct {
		Tool  string       `json:"tool_name"`
		Input agent.Object `json:"tool_input"`
	} `json:"permission_denials"`
}

func (c *dialect) Stdout(r *agent.Reader, line []byte) {
	var e event
	if !agent.Decode(line, &e) {
		return
	}
	r.SetSession(e.Session)
	switch e.Type {
	case "system":
		c.system(r, &e)
	case "assistant":
		c.assistant(r, &e)
	case "user":
		heard(r, e.UUID)
		for _, block := range e.Message.Content {
			if block.Type != "tool_result" {
				continue
			}
			output := agent.TextOf(block.Content)
			if block.Failed && strings.HasPrefix(output, "<tool_use_error>") && strings.Contains(output, "denied by your permission settings") {
				r.Refused(r.Open[block.CallID])
			}
			r.Returned(block.CallID, output, block.Failed)
		}
	case "rate_limit_event":
		info := e.RateLimit
		for _, name := range slices.Sorted(maps.Keys(info.UnifiedWindows)) {
			r.SetQuota(name, info.UnifiedWindows[name].Utilization, info.UnifiedWindows[name].ResetsAt)
		}
		if c.limit = nil; info.Status == "rejected" && !info.IsUsingOverage {
			c.limit = &agent.Fault{Kind: agent.Limit, Until: agent.UnixTime(info.ResetsAt)}
		}
	case "result":
		c.result(r, &e)
	}
}

func (c *dialect) system(r *agent.Reader, e *event) {
	switch e.Subtype {
	case "init":
		r.Finished, r.Notes = false, nil
		for _, server := range e.Servers {
			if server.Status == "failed" {
				r.Notes = append(r.Notes, message.New("agent.server-failed", agent.Head(server.Name, agent.MaxDetailBytes)))
			}
		}
	case "background_tasks_changed":
		r.Background = len(e.Tasks) > 0
	case "permission_denied":
		if call, known := r.Open[e.CallID]; known {
			r.Refused(call)
		}
	case "api_retry":
		f := agent.OwnFault(agent.Offline, message.New("agent.no-connection"))
		if e.RetryStatus != 0 {
			says := message.New("agent.api-status", e.RetryStatus, agent.Head(e.Error, agent.MaxDetailBytes))
			f = r.Classify(e.RetryStatus, says.String())
			f.Phrase = says
		}
		if wait := time.Duration(e.RetryMS) * time.Millisecond; f.Kind == agent.Limit && wait > time.Minute {
			f.Until = task.At(r.Now.Add(wait))
		}
		r.Retrying(f)
	}
}

func (c *dialect) assistant(r *agent.Reader, e *event) {
	if e.Error != "" { // the CLI's own words, which its result repeats
		c.apiError = e.Error
		return
	}
	if c.counted == nil || len(c.counted) > agent.MaxOpenCalls {
		c.counted = map[string]bool{}
	}
	if id := e.Message.ID; id == "" || !c.counted[id] { // each block of a message repeats its usage
		c.counted[id] = true
		r.Round.Tokens += e.Message.Usage.total()
	}
	c.apiError = ""
	r.Answered()
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			r.Called(block.ID, agent.NewCall(block.Name, block.Input))
		case block.Type == "text" && e.Parent == "":
			r.Say(block.Text)
		}
	}
}

func (c *dialect) result(r *agent.Reader, e *event) {
	var tokens int64
	for _, m := range e.Models {
		tokens += m.InputTokens + m.OutputTokens + m.CacheReadInputTokens + m.CacheCreationInputTokens
		r.Round.USD += m.CostUSD
	}
	c.ended += cmp.Or(tokens, e.Usage.total(), r.Round.Tokens-c.ended)
	r.Round.Tokens, r.Total.USD = c.ended, max(r.Total.USD, e.USD)
	for _, d := range e.Denials {
		r.Refused(agent.NewCall(d.Tool, d.Input))
	}
	if said := cmp.Or(e.Result, e.Local); said != "" && e.Turns != nil && *e.Turns == 0 && c.ended == 0 && !e.Failed { // as with "/login fails"; another round would report on a task that it never saw
		r.Fail(agent.OwnFault(agent.Setup, message.New("trouble.own-command", task.OneLine(agent.Head(said, 100)))))
		return
	}
	if !e.Failed { // the subtype says "success" of API errors too
		if agent.Clip(strings.TrimSpace(e.Result), agent.MaxMessageBytes) != r.Final {
			r.Say(e.Result)
		}
		r.Finish()
		return
	}
	f := r.Classify(e.Status, cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype))
	switch {
	case e.Subtype == "error_max_turns": // the template's own cap on a round
		r.Capped = true
		r.Finish()
		return
	case e.Subtype == "error_max_budget_usd":
		f.Kind = agent.Budget
	case strings.HasPrefix(e.Reason, "aborted"): // interrupted: all that it adds is the cost
		return
	case e.Stop == "refusal":
		f.Kind = agent.Refusal
	case c.apiError == "max_output_tokens":
		f.Kind = agent.Overrun
	case c.limit != nil:
		f.Kind, f.Until = agent.Limit, cmp.Or(c.limit.Until, f.Until)
	case c.apiError == "authentication_failed":
		f.Kind = agent.Auth
	case c.apiError == "billing_error":
		f.Kind = agent.Credit
	}
	r.Fail(f)
}

func (*dialect) Stderr(r *agent.Reader, line string) {
	r.StartupError(line, agent.Lost, "No conversation found", "--allow-account-switch", "--resume requires a valid session")
	r.StartupError(line, agent.Setup, "error: unknown option", "error: option", "cannot be used with root", "sandbox required but unavailable")
}

func (*dialect) End(*agent.Reader) {}
