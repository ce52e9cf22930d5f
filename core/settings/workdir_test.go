package settings

import (
	"testing"

	"errand/core/task"
)

func TestWorkdirAgreesWithResolve(t *testing.T) {
	places := []string{"", "shop", "/elsewhere"}
	s := Default()
	s.Workspaces["shop"] = task.Spec{Workdir: "/shop"}
	for _, s.Defaults.Workdir = range places {
		for _, own := range places {
			for _, ignores := range []bool{false, true} {
				spec := task.Spec{Prompt: "x", Workdir: own, IgnoreDefaults: ignores}
				if got, want := s.Workdir(&spec), s.Resolve(spec, "").Workdir; got != want {
					t.Errorf("%q under the default %q, ignoring it %v: got %q, want %q", own, s.Defaults.Workdir, ignores, got, want)
				}
			}
		}
	}
}
