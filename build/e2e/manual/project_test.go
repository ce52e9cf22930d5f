//go:build linux

package manual_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
)

// reader is someone who follows the manual in an npm project, with the real Claude Code on the mock model.
type reader struct {
	*rig.App
	model *mock.Server
}

// newReader has yet to start Errand.
func newReader(t *testing.T, script ...mock.Turn) reader {
	t.Parallel()
	r := reader{model: mock.Start(t, script...)}
	cli := r.model.CLI(t, "claude")
	r.App = rig.New(t)
	for name, value := range cli.EnvMap() {
		if name != "HOME" && name != "PATH" && name != "SHELL" {
			r.Env = append(r.Env, name+"="+value)
		}
	}
	r.Write(".profile", "PATH=$HOME/bin:/usr/bin:/bin\n")
	noon := fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12) // far from any schedule or deadline of the manual
	r.Env = append(r.Env, "PATH="+r.User+"/bin:/usr/bin:/bin", noon)
	r.Write(".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n")
	r.Write(".gitconfig", "[user]\nname = me\nemail = me@localhost\n[init]\ndefaultBranch = main\n")
	rig.CopyShop(t, r.User+"/project")
	typeIn(r.App, "mkdir ~/bin; ln -s '"+cli.Path+"' '"+onPath(t, "node")+"' '"+onPath(t, "npm")+"' ~/bin; git init -q; git add .; git commit -qm Start")
	return r
}

// does types a script, which must print all of want.
func (r reader) does(script string, want ...string) {
	r.T.Helper()
	out := typeIn(r.App, script)
	r.T.Log(out)
	r.has(out, want...)
}

func (r reader) has(text string, parts ...string) {
	r.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.T.Errorf("%q is missing from: %.3000s", part, text)
		}
	}
}

func onPath(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
