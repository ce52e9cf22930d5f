package codex

import (
	"os"
	"path/filepath"
	"testing"

	"errand/core/agent"
	"errand/core/sandbox"
	"errand/core/task"
)

func TestOnWindowsOnlyTheElevatedSandboxWillDo(t *testing.T) {
	for _, c := range []struct {
		system, level, config string
		starts                bool
	}{
		{"windows", task.Workspace, "", false},
		{"windows", task.ReadOnly, "[windows]\nsandbox = \"unelevated\"", false},
		{"windows", task.Workspace, "[windows]\nsandbox = \"elevated\"", true},
		{"windows", task.Full, "", true},
		{"linux", task.Workspace, "", true},
	} {
		r := agent.Request{Policy: sandbox.Policy{Level: c.level}, Home: t.TempDir()}
		if err := os.WriteFile(filepath.Join(r.Home, "config.toml"), []byte(c.config), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := fit(r, c.system); (err == nil) != c.starts {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
