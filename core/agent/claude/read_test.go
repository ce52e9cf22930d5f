//go:build unix

package claude

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"time"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

func TestWhatADenialOffers(t *testing.T) {
	for _, c := range []struct {
		tool  string
		input agent.Object
		want  string
	}{
		{"Bash", agent.Object{"command": "rm -rf build"}, "command:rm -rf build"},
		{"Bash", agent.Object{"command": "make && make install"}, ""},
		{"WebFetch", agent.Object{"url": "https://example.com"}, "host:example.com"},
		{"WebSearch", agent.Object{"query": "x"}, task.AllowNetwork},
		{"Read", agent.Object{"file_path": "/home/user/.netrc"}, "path:/home/user/.netrc"},
		{"Bash", agent.Object{"command": "cat ~/.netrc"}, "path:/home/user/.netrc"},
		{"Write", agent.Object{"file_path": "../notes/a.md"}, "path:/home/user/notes"},
		{"Grep", agent.Object{"pattern": "x", "path": "/srv/data"}, "path:/srv/data"},
		{"Write", agent.Object{"file_path": "/home/user/.bashrc"}, ""},
		{"Write", agent.Object{"file_path": "/passwd"}, ""},
		{"Write", agent.Object{"file_path": "/home/user/.errand/inbox/a.md"}, ""},
		{"Read", agent.Object{"file_path": "/home/user/.errand/token"}, ""},
	} {
		access := sandbox.Policy{Level: task.Workspace, Folder: "/home/user/project", Cache: "/home/user/.errand/cache/x", UserHome: "/home/user"}
		access.Hidden, access.Stores = []string{"/home/user/.errand", "/home/user/.netrc"}, []string{"/home/user/.netrc"}
		r := agent.NewReader(Adapter{}, access)
		if r.Refused(agent.NewCall(c.tool, c.input)); r.Denials[0].Allow != c.want {
			t.Errorf("%s %v offers %q, want %q", c.tool, c.input, r.Denials[0].Allow, c.want)
		}
	}
}

func TestQuotas(t *testing.T) {
	data, err := os.ReadFile("testdata/usage_warning.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	r := agent.NewReader(Adapter{}, sandbox.Policy{})
	for line := range bytes.Lines(data) {
		r.Line(false, line, time.Now())
	}
	if want := []task.Quota{{Window: "five_hour", Used: 0.92, ResetsAt: 1798903228000}, {Window: "seven_day", Used: 0.3, ResetsAt: 1799196028000}}; !slices.Equal(r.Quotas, want) {
		t.Errorf("%v, want %v", r.Quotas, want)
	}
}

func TestAServerThatFailedIsNoted(t *testing.T) {
	r := agent.NewReader(Adapter{}, sandbox.Policy{})
	for range 2 { // each turn begins with it
		r.Line(false, []byte(`{"type":"system","subtype":"init","mcp_servers":[{"name":"files","status":"connected"},`+
			`{"name":"slow","status":"pending"},{"name":"shop","status":"failed"}]}`), time.Time{})
	}
	if len(r.Notes) != 1 || r.Notes[0].Args[0] != "shop" {
		t.Errorf("%v", r.Notes)
	}
}
