package agent

import (
	"slices"
	"strings"
	"testing"

	"errand/core/settings"
	"errand/core/task"
)

func request(t *testing.T, cli task.CLI) Request {
	t.Helper()
	profile, err := Resolve(task.Spec{Agent: settings.CustomAgent, CLI: &cli}, settings.Default())
	if err != nil {
		t.Fatal(err)
	}
	return Request{Profile: profile, Policy: sampleAccess, Prompt: "-it's {{title}} $HOME", Title: "A b", Getenv: func(string) string { return "" }}
}

func TestResolve(t *testing.T) {
	s := settings.Default()
	s.Agents = map[string]settings.Agent{
		"claude": {Command: "/bin/wrapper"}, "deep": {Adapter: Codex, Model: "big"}, "win": {Command: `C:\npm\Gemini.CMD`}, "empty": {Model: "m"},
	}
	for _, c := range []struct {
		spec                    task.Spec
		command, adapter, model string
	}{
		{task.Spec{Agent: "claude"}, "/bin/wrapper", Claude, ""},
		{task.Spec{Agent: "opencode"}, "opencode", OpenCode, ""},
		{task.Spec{Agent: "deep"}, "codex", Codex, "big"},
		{task.Spec{Agent: "deep", Model: "small"}, "codex", Codex, "small"},
		{task.Spec{Agent: "win"}, `C:\npm\Gemini.CMD`, Gemini, ""},
		{task.Spec{Agent: "claude", CLI: &task.CLI{Command: "aider"}}, "aider", Plain, ""},
	} {
		if p, err := Resolve(c.spec, s); err != nil || p.Command != c.command || p.Adapter != c.adapter || p.Model != c.model {
			t.Errorf("%+v: %+v, %v", c.spec, p, err)
		}
	}
	for want, spec := range map[string]task.Spec{
		"not an agent":      {Agent: "nobody"},
		"names no program":  {Agent: "empty"},
		"not a placeholder": {Agent: "codex", CLI: &task.CLI{Args: "{{promt}}"}},
		"cannot be read":    {Agent: "codex", CLI: &task.CLI{Args: "'open"}},
	} {
		if _, err := Resolve(spec, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", spec, err, want)
		}
	}
}

func TestTemplateIsSplitBeforeItIsFilled(t *testing.T) {
	r := request(t, task.CLI{Command: "aider", Args: "--in={{workdir}} {{title}} -m {{prompt}}"})
	if call := Invoke(r); !slices.Equal(call.Args, []string{"--in=/home/user/project", "A b", "-m", r.Prompt}) || call.Stdin != "" {
		t.Errorf("%+v", call)
	}
	if call := Invoke(request(t, task.CLI{Command: "aider"})); len(call.Args) != 0 || call.Stdin != r.Prompt {
		t.Errorf("%+v", call)
	}
}

func TestTemplateJoinsTheAdaptersFlags(t *testing.T) {
	for _, c := range []struct{ command, args, ending, once string }{
		{"claude", "-p {{prompt}} --output-format text --resume {{session}} --model x", "--model x -- PROMPT", "--output-format"},
		{"codex", "exec --json -m x resume {{session}} {{prompt}}", "-m x resume s1 -- PROMPT", "exec"},
		{"gemini", "-o json -m x -p {{prompt}}", "--resume s1 -m x --prompt=PROMPT", "-o"},
		{"opencode", "run --session={{session}} -m x", "--session s1 -m x", "run"},
	} {
		r := request(t, task.CLI{Command: c.command, Args: c.args})
		r.Session, r.Prompt, r.Model = "s1", "PROMPT", "unwanted"
		line := " " + strings.Join(Invoke(r).Args, " ")
		if !strings.HasSuffix(line, c.ending) || strings.Count(line, " "+c.once+" ") != 1 || strings.Count(line, "s1") != 1 || strings.Contains(line, "unwanted") {
			t.Errorf("%s%s", c.command, line)
		}
	}
}

func TestOnlyFullAccessBypassesPermissions(t *testing.T) {
	for _, name := range settings.BuiltInAgents {
		for _, level := range []string{task.ReadOnly, task.Workspace, task.Full} {
			r := request(t, task.CLI{Command: name})
			r.Level = level
			call := Invoke(r)
			if confined := (Profile{Adapter: name, Args: call.Args}).Confined(); confined == (level == task.Full) || call.Env[RunMark] != "1" {
				t.Errorf("%s with %s access: %q", name, level, call.Args)
			}
		}
	}
}
