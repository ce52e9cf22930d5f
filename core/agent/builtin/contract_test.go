//go:build unix

// These tests hold for every adapter. What is particular to one is in its testdata/contract.json.
// The samples were recorded on Linux, and what a denial offers depends on how their paths read.

package builtin

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

// The samples are the real CLIs' output against a mock model, at about this time and with this access.
var (
	sampled = time.Date(2027, 1, 2, 13, 20, 30, 0, time.UTC)
	access  = sandbox.Policy{Level: task.Workspace, Folder: "/home/user/project", Cache: "/home/user/.errand/cache/x", UserHome: "/home/user"}
)

type contract struct {
	agent.Adapter `json:"-"`
	// Template is a user's own arguments for the model x, how the command line then ends, and a word that both give.
	Template struct{ Args, Ending, Once string }
	Samples  []sample
}

// sample is a file of standard output or a line of standard error, and what it must add up to.
type sample struct {
	File, Stderr string
	stdout       []byte

	Fault        agent.FaultKind
	Until        task.Time
	Final        string
	Calls        int
	Round, Total agent.Usage
	Allow        []string
}

func load(t testing.TB, adapter agent.Adapter) contract {
	t.Helper()
	file := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join("..", adapter.Traits().Name, "testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	c := contract{Adapter: adapter}
	if err := json.Unmarshal(file("contract.json"), &c); err != nil {
		t.Fatal(err)
	}
	for i, s := range c.Samples {
		if s.File != "" {
			c.Samples[i].stdout = file(s.File)
		}
	}
	return c
}

func forEach(t *testing.T, test func(*testing.T, contract)) {
	for _, adapter := range All {
		t.Run(adapter.Traits().Name, func(t *testing.T) { test(t, load(t, adapter)) })
	}
}

func read(adapter agent.Adapter, stdout []byte, stderr string) (*agent.Reader, []task.Event) {
	r := agent.NewReader(adapter, access)
	var events []task.Event
	for line := range bytes.Lines(stdout) {
		events = append(events, r.Line(false, line, sampled)...)
	}
	events = append(events, r.Line(true, []byte(stderr), sampled)...)
	r.End()
	return r, events
}

func (c contract) request() agent.Request {
	return agent.Request{
		Profile: agent.Profile{Command: c.Traits().Name, Adapter: c.Adapter}, Policy: access,
		Prompt: "PROMPT", Rules: "RULES", Dir: "/round", Getenv: func(string) string { return "" },
	}
}

// told is all that a request hands to the CLI, other than on standard input.
func told(r agent.Request) string {
	call := agent.Invoke(r)
	return agent.Encode([]any{call.Args, call.Env, call.Files})
}

func TestTraitsAreComplete(t *testing.T) {
	forEach(t, func(t *testing.T, c contract) {
		traits := c.Traits()
		if slices.Contains([]string{traits.Title, traits.Install, traits.SignInCommand, traits.Files.Home, traits.Files.Stores}, "") ||
			!strings.Contains(traits.SignIn.String(), traits.SignInCommand) {
			t.Errorf("%+v", traits)
		}
		if Named(traits.Name) != c.Adapter || ForProgram(`C:\npm\`+strings.ToUpper(traits.Name)+".cmd") != c.Adapter {
			t.Error("its name leads to another adapter")
		}
		if _, reads := c.Dialect().(agent.Journaler); reads != strings.Contains(traits.Journal, "{{session}}") {
			t.Errorf("its journal is %q, and its dialect reads one: %t", traits.Journal, reads)
		}
	})
}

func TestOnlyFullAccessBypassesPermissions(t *testing.T) {
	forEach(t, func(t *testing.T, c contract) {
		for _, level := range []string{task.ReadOnly, task.Workspace, task.Full} {
			r := c.request()
			r.Level = level
			call := agent.Invoke(r)
			if confined := (agent.Profile{Adapter: c.Adapter, Args: call.Args}).Confined(); confined == (level == task.Full) || call.Env[agent.RunMark] != "1" {
				t.Errorf("with %s access: %q", level, call.Args)
			}
		}
	})
}

func TestWhatItDeclaresReachesTheCLI(t *testing.T) {
	forEach(t, func(t *testing.T, c contract) {
		r, traits := c.request(), c.Traits()
		r.Session, r.Model, r.Paths, r.Hosts, r.Commands = "session-1", "model-1", []string{"/srv/notes"}, []string{"example.com"}, []string{"git push"}
		r.Hidden, r.Withheld = []string{access.Folder + "/private"}, []string{"SHOP_TOKEN"}
		text, own := told(r), !traits.Sandbox.Borrowed
		for part, want := range map[string]bool{
			"session-1": true, "model-1": true, "/srv/notes": true, "project/private": true, "PROMPT": false,
			"RULES": traits.SystemPrompt, "example.com": traits.Hosts && own, "git push": r.RunsGranted(), "SHOP_TOKEN": own,
		} {
			if strings.Contains(text, part) != want {
				t.Errorf("%s is passed on: %t\n%s", part, !want, text)
			}
		}
		if trusted := r; agent.Invoke(r).Stdin != r.Prompt {
			t.Error("the prompt does not go by standard input")
		} else if trusted.Trust = true; told(trusted) == text {
			t.Error("trust-folder changes nothing")
		}
	})
}

func TestATemplateJoinsItsFlags(t *testing.T) {
	forEach(t, func(t *testing.T, c contract) {
		r := c.request()
		r.Args, _ = agent.SplitTemplate(c.Template.Args)
		r.Session, r.Model = "s1", "unwanted"
		line := " " + strings.Join(agent.Invoke(r).Args, " ")
		if !strings.HasSuffix(line, c.Template.Ending) || strings.Count(line, " "+c.Template.Once+" ") != 1 || strings.Count(line, "s1") != 1 || strings.Contains(line, "unwanted") {
			t.Error(line)
		}
	})
}

func TestFaults(t *testing.T) {
	forEach(t, func(t *testing.T, c contract) {
		unseen := map[agent.FaultKind]bool{agent.Auth: true, agent.Limit: true, agent.Offline: true, agent.Lost: true}
		for _, s := range slices.DeleteFunc(c.Samples, func(s sample) bool { return s.Final != "" }) {
			delete(unseen, s.Fault)
			r, _ := read(c.Adapter, s.stdout, s.Stderr)
			if got := task.Value(r.Fault); r.Finished || got.Kind != s.Fault || got.Until != s.Until || (got.Text == "") != (s.Fault == "") || r.Final != "" {
				t.Errorf("%s%s: fault %+v and message %q, want %s until %v", s.File, s.Stderr, got, r.Final, s.Fault, s.Until)
			}
		}
		if len(unseen) > 0 {
			t.Errorf("no sample shows %v", unseen)
		}
	})
}

func TestRoundsThatFinishAmidNoise(t *testing.T) {
	noise := []byte("not JSON\n{\"type\":\"assist{\"type\":\"x\"}\n{\"type\":\"new\",\"message\":7}\n[]\nnull\n\xff\n")
	near := func(a, b agent.Usage) bool { return a.Tokens == b.Tokens && math.Abs(a.USD-b.USD) < 1e-9 }
	forEach(t, func(t *testing.T, c contract) {
		var spent agent.Usage
		denied := false
		for _, s := range slices.DeleteFunc(c.Samples, func(s sample) bool { return s.Final == "" }) {
			r, events := read(c.Adapter, slices.Concat(noise, s.stdout, noise), "")
			if !r.Finished || r.Fault != nil || r.Session == "" || r.Final != s.Final || r.Calls != s.Calls || !near(r.Round, s.Round) || !near(r.Total, s.Total) {
				t.Errorf("%s: outcome %+v", s.File, r.Outcome)
			}
			if !slices.EqualFunc(r.Denials, s.Allow, func(d task.Denial, allow string) bool { return d.Allow == allow }) {
				t.Errorf("%s: denials %v, want them to allow %q", s.File, r.Denials, s.Allow)
			}
			kinds := map[string]int{}
			for _, e := range events {
				kinds[e.Kind]++
			}
			if kinds["tool"] != s.Calls || kinds["result"] != s.Calls || kinds["denied"] != len(s.Allow) || kinds["message"] == 0 {
				t.Errorf("%s: events %v", s.File, kinds)
			}
			spent.USD, spent.Tokens, denied = spent.USD+r.Round.USD+r.Total.USD, spent.Tokens+r.Round.Tokens+r.Total.Tokens, denied || len(s.Allow) > 0

			huge := bytes.ReplaceAll(s.stdout, []byte(s.Final), bytes.Repeat([]byte("é"), agent.MaxMessageBytes))
			if r, _ := read(c.Adapter, huge, ""); !r.Finished || len(r.Final) > agent.MaxMessageBytes+100 {
				t.Errorf("%s: a huge message takes %d bytes", s.File, len(r.Final))
			}
		}
		if traits := c.Traits(); traits.Cost != (spent.USD > 0) || traits.Tokens != (spent.Tokens > 0) || !denied {
			t.Errorf("the samples spend %+v, and show a denial: %t", spent, denied)
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, adapter := range All {
		for _, s := range load(f, adapter).Samples {
			for line := range bytes.Lines(s.stdout) {
				f.Add(line)
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, adapter := range append(slices.Clip(All), agent.Plain) {
			r, events := read(adapter, data, string(data))
			events = append(events, r.Journal("", data, sampled)...)
			if _, err := json.Marshal([]any{r.Outcome, events}); err != nil {
				t.Errorf("%T: the outcome cannot be stored: %v", adapter, err)
			}
			if r.Finished && r.Fault != nil && r.Active || r.Session != "" && !agent.IsSessionID(r.Session) || len(r.Denials) > agent.MaxDenials {
				t.Errorf("%T: outcome %+v", adapter, r.Outcome)
			}
			if status := agent.ReadStatus(r.Final); len(status.Report) > len(r.Final) {
				t.Errorf("%T: the report %q outgrew its message", adapter, status.Report)
			}
		}
	})
}
