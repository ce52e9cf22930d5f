package settings

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"errand/core/task"
)

func with(t *testing.T, values map[string]any) *Settings {
	t.Helper()
	s, err := Default().With(values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSetAndReset(t *testing.T) {
	values := map[string]any{
		"max-concurrent": "4", "dispatch": "off", "max-rounds": 7, "agents.claude.command": "/opt/claude",
		"workspaces.shop": "~/shop", "env.A": "b", "cli.command": "mine", "retry_delay": "1m",
	}
	s := with(t, values)
	if s.MaxConcurrent != 4 || s.Dispatch || s.Defaults.MaxRounds != 7 || s.Workspaces["shop"].Workdir != "~/shop" ||
		s.Defaults.Env["A"] != "b" || s.Defaults.CLI.Command != "mine" || s.RetryDelay.Std() != time.Minute {
		t.Errorf("%+v", s)
	}
	if got, err := s.Get("agents.claude.command"); got != "/opt/claude" {
		t.Error(got, err)
	}
	for key := range values {
		values[key] = nil
	}
	values["env"] = nil
	delete(values, "env.A")
	if back, err := s.With(values); err != nil || !reflect.DeepEqual(back, Default()) {
		t.Errorf("after a reset: %+v, %v", back, err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for key, value := range map[string]any{
		"max-concurrent": "0", "port": 70000, "theme": "pink", "nonsense": 1, "max-concurrent.x": 1, "priority": "0", "difficulty": 9,
		"cron": "@daily", "agent": "nobody", "queue-hours": "late", "daily-budget": "5", "inbox": "relative", "dispatch": 3,
		"agents.fast.model": "small", "agents.claude.adapter": "x", "workspaces.shop": "relative", "workspaces.rejected": "/tmp",
	} {
		top, _, _ := strings.Cut(key, ".")
		if _, err := Default().With(map[string]any{key: value}); err == nil || !strings.Contains(err.Error(), top) {
			t.Errorf("%s = %v: %v", key, value, err)
		}
	}
}

func TestResolveTakesTheNearestValue(t *testing.T) {
	shop := t.TempDir()
	s := with(t, map[string]any{
		"model": "big", "env": map[string]string{"A": "default", "B": "default"}, "agents.fast": map[string]any{"adapter": "claude", "model": "small"},
		"workspaces.shop": map[string]any{"workdir": shop, "priority": 8, "network": true, "env": map[string]string{"A": "shop"}},
	})
	got := s.Resolve(task.Spec{Prompt: "# Title", Workdir: "shop", Network: new(false)}, "claude")
	if got.Workdir != shop || got.Priority != 8 || *got.Network || got.Model != "big" || got.Agent != "claude" || got.Title != "Title" ||
		got.Timeout.String() != "90m" || !reflect.DeepEqual(got.Env, map[string]string{"A": "shop", "B": "default"}) {
		t.Errorf("%+v", got)
	}
	for agent, model := range map[string]string{"claude": "big", "codex": "", "fast": "small"} {
		if got := s.Resolve(task.Spec{Prompt: "p", Agent: agent}, "claude").Model; got != model {
			t.Errorf("%s gets the model %q", agent, got)
		}
	}
	for cron, notify := range map[string]string{"0 9 * * *": "always", "@weekly": "always", "0 9,17 * * *": "change", "@hourly": "change"} {
		got := s.Resolve(task.Spec{Command: []string{"true"}, Cron: cron}, "claude")
		if got.Notify != notify || *got.Timeout != 0 || got.MaxAttempts != 1 || got.Agent != "" {
			t.Errorf("%s: %+v", cron, got)
		}
	}
}

func TestApprovalRule(t *testing.T) {
	shop := t.TempDir()
	s := with(t, map[string]any{"agents.mine": "/bin/mine", "workspaces.shop": map[string]any{"workdir": shop, "worktree": true, "budget": "$1"}})
	for _, patch := range []task.Patch{{}, {"allow": []string{}, "env": map[string]string{}, "network": false}, {"workdir": "shop", "cron": "@daily", "agent": "codex", "access": "read-only", "session": "continue"}} {
		spec := task.Spec{Prompt: "p"}
		if err := spec.Apply(patch); err != nil || !s.WhyApprove(spec).IsZero() {
			t.Errorf("%v should run unasked (%v)", patch, err)
		}
	}
	for _, patch := range []task.Patch{
		{"command": "ls"}, {"check": "x"}, {"onlyIf": "x"}, {"env": map[string]string{"A": "b"}}, {"cli": task.CLI{Args: "--x"}}, {"agent": "mine"},
		{"fallback": "mine"}, {"webhook": "http://localhost"}, {"workdir": shop}, {"access": "full"}, {"network": true}, {"trustFolder": true},
		{"allow": []string{"path:/"}}, {"session": "abc"}, {"workdir": "shop", "worktree": false}, {"workdir": "shop", "budget": "none"},
		{"workdir": "shop", "setup": "x"}, {"workdir": "shop", "base": "errand/other-1"},
	} {
		spec := task.Spec{Prompt: "p"}
		if err := spec.Apply(patch); err != nil || s.WhyApprove(spec).IsZero() {
			t.Errorf("%v should need approval (%v)", patch, err)
		}
	}
}
