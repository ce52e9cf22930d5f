//go:build unix

package codex

import (
	"slices"
	"testing"
	"time"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

func reader() *agent.Reader {
	return agent.NewReader(Adapter{}, sandbox.Policy{Level: task.Workspace, Folder: "/home/user/project", UserHome: "/home/user"})
}

func TestQuotas(t *testing.T) {
	r := reader()
	count := `{"payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":100}},` +
		`"rate_limits":{"primary":{"used_percent":40,"window_minutes":300,"resets_at":1798903228},"secondary":null}}}`
	r.Journal("", []byte(count), time.Now())
	r.Journal("", []byte(count), time.Now()) // it repeats the count when only the windows change
	if want := []task.Quota{{Window: "five_hour", Used: 0.4, ResetsAt: 1798903228000}}; !slices.Equal(r.Quotas, want) || r.Round.Tokens != 100 {
		t.Errorf("%v and %d tokens, want %v and 100", r.Quotas, r.Round.Tokens, want)
	}
}

func TestARejectedPatchIsNamedWithOrWithoutTheJournal(t *testing.T) {
	rejection := []byte("ERROR codex_core::tools::router: error=patch rejected: writing outside of the project")
	r := reader()
	if r.Line(true, rejection, time.Now()); len(r.End().Denials) != 1 {
		t.Errorf("without: %v", r.Denials)
	}
	r = reader()
	r.Line(true, rejection, time.Now())
	r.Journal("", []byte(`{"payload":{"type":"custom_tool_call","input":"*** Update File: a.go\n*** Add File: /srv/b.go\n"}}`), time.Now())
	r.Journal("", []byte(`{"payload":{"type":"custom_tool_call_output","output":"patch rejected: writing outside"}}`), time.Now())
	if denials := r.End().Denials; len(denials) != 1 || denials[0].Allow != "path:/srv" {
		t.Errorf("with: %v", denials)
	}
}
