package agent

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/core/sandbox"
	"errand/core/task"
)

// The samples in testdata are the real CLIs' output against a mock model, at about this time.
var sampled = time.Date(2027, 1, 2, 13, 20, 30, 0, time.UTC)

var sampleAccess = sandbox.Policy{Level: task.Workspace, Folder: "/home/user/project", Cache: "/home/user/.errand/cache/x", UserHome: "/home/user"}

func read(adapter string, stdout []byte, stderr ...string) (*Reader, []task.Event) {
	r := NewReader(adapter, sampleAccess)
	var events []task.Event
	for line := range bytes.Lines(stdout) {
		events = append(events, r.Line(false, line, sampled)...)
	}
	for _, line := range stderr {
		events = append(events, r.Line(true, []byte(line), sampled)...)
	}
	r.End()
	return r, events
}

func sample(t testing.TB, name string) (adapter string, data []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	adapter, _, _ = strings.Cut(name, "-")
	return adapter, data
}

func TestSamplesThatFail(t *testing.T) {
	for name, want := range map[string]Fault{
		"claude-usage_limit":       {Kind: Limit, Until: 1798903228000},
		"claude-no_credit":         {Kind: Credit},
		"claude-not_logged_in":     {Kind: Auth},
		"claude-offline":           {Kind: Offline},
		"claude-max_budget":        {Kind: Budget},
		"claude-resume_unknown":    {Kind: Lost},
		"codex-usage_limit":        {Kind: Limit, Until: task.At(time.Date(2027, 1, 2, 15, 21, 0, 0, time.UTC))},
		"codex-usage_limit_weekly": {Kind: Limit, Until: task.At(time.Date(2027, 1, 5, 8, 21, 0, 0, time.UTC))},
		"codex-no_credit":          {Kind: Credit},
		"codex-bad_key":            {Kind: Auth},
		"codex-http_500":           {Kind: Offline},
		"gemini-usage_limit":       {Kind: Limit, Until: task.At(sampled.Add(2 * time.Hour))},
		"gemini-bad_key":           {Kind: Auth},
		"gemini-offline":           {Kind: Offline},
		"opencode-bad_key":         {Kind: Auth},
		"opencode-offline":         {Kind: Offline},
	} {
		r, _ := read(sample(t, name))
		if got := task.Value(r.Fault); r.Finished || got.Kind != want.Kind || got.Until != want.Until || got.Text == "" || r.Final != "" {
			t.Errorf("%s: fault %+v and message %q, want %+v", name, got, r.Final, want)
		}
	}
}

func TestFaultsOnStandardError(t *testing.T) {
	for _, c := range []struct {
		adapter, line string
		want          FaultKind
	}{
		{Claude, "error: unknown option '--bad'", Setup},
		{Codex, "Error: thread/resume: thread/resume failed: no rollout found for thread id 9 (code -32600)", Lost},
		{Gemini, "Please set an Auth method in your /home/user/.gemini/settings.json", Auth},
		{Gemini, `Error resuming session: Invalid session identifier "9".`, Lost},
		{Gemini, "Attempt 1 failed with status 503. Retrying with backoff... _ApiError: {}", Offline},
		{OpenCode, "\x1b[91m\x1b[1mError: \x1b[0mSession not found", Lost},
		{OpenCode, `level=ERROR message="stream error" providerID=a session.id=ses_1 small=false agent=build mode=primary error.error="AI_APICallError: Rate limit exceeded"`, Limit},
		{OpenCode, `level=ERROR message="stream error" providerID=a session.id=ses_1 small=true agent=title mode=primary error.error="Rate limit exceeded"`, ""},
		{Codex, `ERROR codex_core::tools::router: error=exec_command failed: "rate limit"`, ""},
		{Plain, "You've hit your usage limit", ""},
	} {
		if r, _ := read(c.adapter, nil, c.line); task.Value(r.Fault).Kind != c.want {
			t.Errorf("%s: %q gave %+v, want %q", c.adapter, c.line, r.Fault, c.want)
		}
	}
}

func TestQuotas(t *testing.T) {
	r, _ := read(sample(t, "claude-usage_warning"))
	if want := []task.Quota{{Window: "five_hour", Used: 0.92, ResetsAt: 1798903228000}, {Window: "seven_day", Used: 0.3, ResetsAt: 1799196028000}}; !slices.Equal(r.Quotas, want) {
		t.Errorf("Claude Code: %v, want %v", r.Quotas, want)
	}
	r = NewReader(Codex, sampleAccess)
	count := `{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":100}},` +
		`"rate_limits":{"primary":{"used_percent":40,"window_minutes":300,"resets_at":1798903228},"secondary":null}}}`
	r.Journal([]byte(count), sampled)
	r.Journal([]byte(count), sampled) // it repeats the count when only the windows change
	if want := []task.Quota{{Window: "five_hour", Used: 0.4, ResetsAt: 1798903228000}}; !slices.Equal(r.Quotas, want) || r.Round.Tokens != 100 {
		t.Errorf("Codex: %v and %d tokens, want %v and 100", r.Quotas, r.Round.Tokens, want)
	}
}

func TestBrokenAndHugeLines(t *testing.T) {
	_, good := sample(t, "claude-mcp_not_allowed")
	huge := `{"type":"user","message":{"content":[{"type":"tool_result","content":"` + strings.Repeat("é", 3<<20) + `"}]}}`
	noise := "not JSON\n{\"type\":\"assist{\"type\":\"x\"}\n{\"type\":\"new\",\"message\":7}\n[]\nnull\n\xff\n" + huge + "\n"
	r, events := read(Claude, slices.Concat([]byte(noise), good, []byte(noise)))
	if !r.Finished || r.Final != "Hello from the mock." {
		t.Errorf("outcome %+v", r.Outcome)
	}
	if size := len(encode(events)); size > 4*maxResultBytes {
		t.Errorf("the events take %d bytes", size)
	}
}

func TestResetTime(t *testing.T) {
	for text, want := range map[string]string{
		"You've hit your limit · resets 3:20pm (UTC)":                             "2027-01-02T15:21:00Z",
		"You've hit your limit · resets Jan 5, 8:20am (America/New_York)":         "2027-01-05T13:21:00Z",
		"Claude usage limit reached. Your limit will reset at 8pm (Asia/Kolkata)": "2027-01-02T14:31:00Z",
		"try again at 9:05 AM.":                   "2027-01-03T09:06:00Z",
		"try again at 1:19 PM.":                   "2027-01-02T13:20:00Z",
		"try again in 5 days 22 hours 11 minutes": "2027-01-08T11:31:30Z",
		"Your quota will reset after 1h2m3s.":     "2027-01-02T14:22:33Z",
		"try again later":                         "1970-01-01T00:00:00Z",
		"try again at 31:99 PM":                   "1970-01-01T00:00:00Z",
	} {
		if got := resetTime(text, sampled).Std().UTC().Format(time.RFC3339); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestReadStatus(t *testing.T) {
	for message, want := range map[string]Status{
		"Fixed.\n\nSTATUS: done":             {StatusDone, "", "Fixed."},
		"Fixed.\r\n**STATUS: done**\r\n":     {StatusDone, "", "Fixed."},
		"Fixed.\n---\n**Status:** Done.":     {StatusDone, "", "Fixed."},
		"Fixed.\n```\nSTATUS: done\n```":     {StatusDone, "", "Fixed."},
		"`STATUS: nothing`":                  {StatusNothing, "", ""},
		"完成\nSTATUS：continue":                {StatusContinue, "", "完成"},
		"**STATUS: blocked: no db: port 5**": {StatusBlocked, "no db: port 5", ""},
		"STATUS: blocked":                    {StatusBlocked, "", ""},
	} {
		if got := ReadStatus(message); got != want {
			t.Errorf("%q: %+v, want %+v", message, got, want)
		}
	}
	for _, message := range []string{
		"", "STATUS: done\nOr is it?", "STATUS: done, except for the tests", "> STATUS: done", "I will say STATUS: done", "STATUS: not done",
		"```\n$ job\nSTATUS: done\n```",
	} {
		if got := ReadStatus(message); got != (Status{Report: message}) {
			t.Errorf("%q: %+v, want no status", message, got)
		}
	}
}

func FuzzReader(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.jsonl")
	for _, name := range names {
		_, data := sample(f, strings.TrimSuffix(filepath.Base(name), ".jsonl"))
		for line := range bytes.Lines(data) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, adapter := range []string{Claude, Codex, Gemini, OpenCode, Plain} {
			r, events := read(adapter, data, string(data))
			events = append(events, r.Journal(data, sampled)...)
			if _, err := json.Marshal([]any{r.Outcome, events}); err != nil {
				t.Errorf("%s: the outcome cannot be stored: %v", adapter, err)
			}
			if r.Finished && r.Fault != nil && r.Active || r.Session != "" && !IsSessionID(r.Session) || len(r.Denials) > MaxDenials {
				t.Errorf("%s: outcome %+v", adapter, r.Outcome)
			}
			if status := ReadStatus(r.Final); len(status.Report) > len(r.Final) {
				t.Errorf("%s: the report %q outgrew its message", adapter, status.Report)
			}
		}
	})
}
