package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ubuntu stands in for its kernel: the restriction is on, and bwrap is a script that fails as it would.
func ubuntu(t *testing.T, bwrap string) (env []string) {
	system = t.TempDir()
	t.Cleanup(func() { system = "/" })
	for path, text := range map[string]string{restriction: "1\n", stockProfile: "", "bin/bwrap": "#!/bin/sh\n" + bwrap} {
		path = filepath.Join(system, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + system + "/bin"}
}

func TestABlockedBubblewrapIsOfferedAProfile(t *testing.T) {
	env := ubuntu(t, "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	_, lack := Confiner(t.Context(), env)
	if lack == nil || len(lack.Commands) != 2 || !strings.Contains(lack.Commands[0], `profile errand-bwrap "`+View(nil).Resolve(system)+`/bin/bwrap"`) {
		t.Fatalf("%+v", lack)
	}
	if err := os.WriteFile(filepath.Join(system, restriction), []byte("0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, lack := Confiner(t.Context(), env); lack == nil || lack.Commands != nil {
		t.Errorf("with the restriction off: %+v", lack)
	}
}

func TestWhereBubblewrapCannotNestThereIsNoView(t *testing.T) {
	env := ubuntu(t, `case "$*" in *bwrap*) exit 1 ;; esac`)
	if lack := Lacks(t.Context(), env, nil, false); lack != nil {
		t.Errorf("one sandbox works, yet: %+v", lack)
	}
	if lack := Lacks(t.Context(), env, nil, true); lack == nil || len(lack.Commands) == 0 {
		t.Errorf("two do not, yet: %+v", lack)
	}
	if (View{{At: system}}).Try(t.Context(), env) == nil {
		t.Error("a view was allowed, in which no sandbox would start")
	}
}

func TestUbuntusOwnProfileIsReplacedAndOddPathsAreLeftOut(t *testing.T) {
	ubuntu(t, "")
	var usual, odd Lack
	usual.offerProfile("/usr/bin/bwrap")
	odd.offerProfile("/it's/bwrap")
	manual, err := os.ReadFile("../../assets/docs/install.md")
	if err != nil || len(usual.Commands) != 3 || slices.ContainsFunc(usual.Commands, func(line string) bool { return !strings.Contains(string(manual), line) }) {
		t.Errorf("the manual does not have %q (%v)", usual.Commands, err)
	}
	if odd.Commands != nil {
		t.Error(odd.Commands)
	}
}
