package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/core/settings"
)

func pathWith(t *testing.T, scripts map[string]string) []string {
	t.Helper()
	dir := t.TempDir()
	for name, body := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + dir}
}

func TestAgentsAreAskedOnlyTheirVersion(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	s := settings.Default()
	s.Agents = map[string]settings.Agent{"gemini": {Command: "/nowhere/gemini"}, "quick": {Command: "codex"}}
	want := map[string]string{"claude": absent, "codex": ok, "gemini": problem, "opencode": absent, "quick": ok}
	findings := Agents(s, pathWith(t, map[string]string{"codex": `echo "$@" >> ` + ran}))
	for _, f := range findings {
		if f.Level != want[f.Topic] || (f.Level == ok) != (f.Path != "") || (f.Level == ok) != (f.Fix == "") {
			t.Errorf("%+v", f)
		}
	}
	if asked, _ := os.ReadFile(ran); string(asked) != "--version\n" || len(findings) != len(want) {
		t.Errorf("%d findings; the agent was run with %q", len(findings), asked)
	}
}

func TestSandboxNamesWhatIsMissing(t *testing.T) {
	for want, scripts := range map[string]map[string]string{
		"packages bubblewrap and socat": nil,
		"package socat":                 {"bwrap": "exit 0"},
		"user namespaces":               {"bwrap": "exit 1", "socat": ""},
	} {
		if f := Sandbox(t.Context(), pathWith(t, scripts))[0]; f.Level != problem || !strings.Contains(f.Fix, want) {
			t.Errorf("%+v, want %q", f, want)
		}
	}
	if f := Sandbox(t.Context(), pathWith(t, map[string]string{"bwrap": "exit 0", "socat": ""}))[0]; f.Level != ok {
		t.Errorf("%+v", f)
	}
}
