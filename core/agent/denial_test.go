//go:build unix

// The samples were recorded on Linux, and what a denial offers depends on how their paths read.

package agent

import (
	"math"
	"slices"
	"testing"

	"errand/core/task"
)

func TestSamplesThatFinish(t *testing.T) {
	const other = "path:/home/user/other"
	for _, c := range []struct {
		name, final  string
		calls        int
		round, total Usage
		allow        []string
	}{
		{"claude-perm_sandbox", "Done.", 5, Usage{0.03024, 7500}, Usage{USD: 0.03024}, []string{other, other}},
		{"claude-background_shell", "Hello from the mock.", 1, Usage{0.01512, 3750}, Usage{USD: 0.01512}, nil},
		{"claude-mcp_not_allowed", "Hello from the mock.", 1, Usage{0.01008, 2500}, Usage{USD: 0.01008}, []string{"tool:mcp__demo__ping"}},
		{"codex-perm_workspace-write", "Done.", 4, Usage{}, Usage{Tokens: 6300}, []string{other}},
		{"codex-mcp_not_allowed", "Hello from the mock.", 1, Usage{}, Usage{Tokens: 2100}, []string{"tool:mcp__demo__ping"}},
		{"gemini-perm_auto_edit_policy", "Done.", 5, Usage{Tokens: 6300}, Usage{}, []string{"", other, ""}},
		{"opencode-perm_continue_on_deny", "Done.", 5, Usage{0.02286, 7500}, Usage{}, []string{"", "command:ls", "", other, ""}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, events := read(sample(t, c.name))
			if !r.Finished || r.Fault != nil || r.Session == "" || r.Final != c.final || r.Calls != c.calls {
				t.Errorf("outcome %+v", r.Outcome)
			}
			near := func(a, b Usage) bool { return a.Tokens == b.Tokens && math.Abs(a.USD-b.USD) < 1e-9 }
			if !near(r.Round, c.round) || !near(r.Total, c.total) {
				t.Errorf("spent %v of %v, want %v of %v", r.Round, r.Total, c.round, c.total)
			}
			var allow []string
			for _, d := range r.Denials {
				allow = append(allow, d.Allow)
			}
			if !slices.Equal(allow, c.allow) {
				t.Errorf("denials %q, want them to allow %q", r.Denials, c.allow)
			}
			kinds := map[string]int{}
			for _, e := range events {
				kinds[e.Kind]++
			}
			if kinds["tool"] != c.calls || kinds["result"] != c.calls || kinds["denied"] != len(c.allow) || kinds["message"] == 0 {
				t.Errorf("events %v", kinds)
			}
		})
	}
}

func TestCodexNamesARejectedPatchWithOrWithoutItsJournal(t *testing.T) {
	const rejection = "ERROR codex_core::tools::router: error=patch rejected: writing outside of the project"
	if r, _ := read(Codex, nil, rejection); len(r.Denials) != 1 {
		t.Errorf("without: %v", r.Denials)
	}
	r := NewReader(Codex, sampleAccess)
	r.Line(true, []byte(rejection), sampled)
	r.Journal([]byte(`{"payload":{"type":"custom_tool_call","input":"*** Update File: a.go\n*** Add File: /srv/b.go\n"}}`), sampled)
	r.Journal([]byte(`{"payload":{"type":"custom_tool_call_output","output":"patch rejected: writing outside"}}`), sampled)
	if denials := r.End().Denials; len(denials) != 1 || denials[0].Allow != "path:/srv" {
		t.Errorf("with: %v", denials)
	}
}

func TestWhatADenialOffers(t *testing.T) {
	for _, c := range []struct {
		tool  string
		input object
		want  string
	}{
		{"Bash", object{"command": "rm -rf build"}, "command:rm -rf build"},
		{"Bash", object{"command": "make && make install"}, ""},
		{"WebFetch", object{"url": "https://example.com"}, "host:example.com"},
		{"WebSearch", object{"query": "x"}, task.AllowNetwork},
		{"Read", object{"file_path": "/home/user/.netrc"}, "path:/home/user/.netrc"},
		{"Bash", object{"command": "cat ~/.netrc"}, "path:/home/user/.netrc"},
		{"Write", object{"file_path": "../notes/a.md"}, "path:/home/user/notes"},
		{"Grep", object{"pattern": "x", "path": "/srv/data"}, "path:/srv/data"},
		{"Write", object{"file_path": "/home/user/.bashrc"}, ""},
		{"Write", object{"file_path": "/passwd"}, ""},
		{"Write", object{"file_path": "/home/user/.errand/inbox/a.md"}, ""},
		{"Read", object{"file_path": "/home/user/.errand/token"}, ""},
	} {
		access := sampleAccess
		access.Hidden, access.Stores = []string{"/home/user/.errand", "/home/user/.netrc"}, []string{"/home/user/.netrc"}
		r := NewReader(Claude, access)
		if r.refused(newCall(c.tool, c.input)); r.Denials[0].Allow != c.want {
			t.Errorf("%s %v offers %q, want %q", c.tool, c.input, r.Denials[0].Allow, c.want)
		}
	}
}
