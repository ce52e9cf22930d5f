//go:build linux

// Package copies tests runs in private copies through the real program: with the real CLIs on
// the mock model, in projects as people have them.
package copies

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "3") // the command line still wins
	os.Exit(m.Run())
}

// user has a scheduler, and a checkout named shop. Their task is named job.
type user struct {
	*rig.App
	repo  string
	model *mock.Server
	agent string
	env   map[string]string // the task's
}

func newUser(t testing.TB) *user {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	u := &user{App: rig.New(t), agent: "claude"}
	u.repo = filepath.Dir(u.Write("shop/README", "A shop.\n"))
	u.sh(`git config --global user.name User; git config --global user.email user@localhost; git config --global protocol.file.allow always; git init -qb main`)
	return u
}

// serve starts the scheduler, with scripted agents.
func (u *user) serve() *user {
	u.Start()
	u.UseFakeAgent()
	return u
}

// onPath makes programs of this machine's toolchains findable, without whatever else lies beside them.
func (u *user) onPath(programs ...string) {
	u.T.Helper()
	bin := filepath.Dir(u.Write("bin/.keep", ""))
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err == nil {
			err = os.Symlink(path, filepath.Join(bin, filepath.Base(program)))
		}
		if err != nil {
			u.T.Fatal(err)
		}
	}
	u.Env = append(u.Env, "PATH="+bin+":/usr/bin:/bin")
}

// withoutOverlays gives the user a bubblewrap like those before 0.11, so that copies are plain.
func (u *user) withoutOverlays() {
	if err := os.Chmod(u.Write("bin/bwrap", "#!/bin/sh\ncase \" $* \" in *' --overlay'* | ' --dev-bind / / '*) echo 'bwrap: Unknown option' >&2; exit 1 ;; esac\nexec /usr/bin/bwrap \"$@\"\n"), 0o755); err != nil {
		u.T.Fatal(err)
	}
}

// useCLI gives the user a real CLI, which shares their home.
func (u *user) useCLI(name string) {
	u.agent, u.model = name, mock.Start(u.T)
	cli := u.model.CLI(u.T, name)
	u.sh("cp -r '" + cli.Home + "/.' ~")
	u.env = cli.EnvMap()
	if _, err := os.Lstat(filepath.Join(u.User, "bin", "node")); err != nil && name == "gemini" { // which is a Node program
		u.onPath("node")
	}
	delete(u.env, "HOME")
	delete(u.env, "PATH")
	u.serve().Set("agents."+name+".command", cli.Path)
}

// sh runs a line as the user, in their checkout.
func (u *user) sh(line string) string {
	u.T.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = u.repo, append(slices.Clip(u.Env), "npm_config_update_notifier=false", "GOPROXY=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (u *user) add(fields task.Patch, script ...mock.Turn) {
	u.T.Helper()
	all := task.Patch{"name": "job", "workdir": u.repo, "worktree": true, "maxAttempts": 1}
	if fields["command"] == nil {
		maps.Copy(all, task.Patch{"prompt": "Fix the failing test", "agent": u.agent, "env": u.env, "maxUnblocks": 0})
	} else {
		all["shell"] = true
	}
	if maps.Copy(all, fields); u.model != nil {
		u.model.Script(script...)
	}
	u.Add(all)
}

// scripted has the scripted agent run a shell line and say done.
func (u *user) scripted(line string, more ...string) {
	u.env = map[string]string{"FAKE_AGENT_SCRIPT": u.Write("script", "sh "+line+"\n"+strings.Join(append(more, "done"), "\n")+"\n")}
}

func (u *user) ends(name, want string) ops.RunDetail {
	u.T.Helper()
	run := u.Wait(name)
	if got := strings.TrimSpace(fmt.Sprint(run.State, " ", run.Reason)); got != want {
		u.T.Fatalf("%s ended %q, want %q\n%s\n%.4000s", name, got, want, run.Report, u.results(name))
	}
	return run
}

// results is what the agent's tools answered.
func (u *user) results(name string) (text string) {
	for batch := (ops.Transcript{}); !batch.Ended; {
		batch = rig.Do(u.App, ops.RunTranscript, ops.TranscriptQuery{RunRef: ops.RunRef{Name: name}, Cursor: batch.Cursor, Wait: true})
		for _, e := range batch.Events {
			if e.Kind == "result" {
				text += e.Text + "\n"
			}
		}
	}
	return text
}

// changed names the files in a run's diff.
func (u *user) changed(run int64) string {
	var names []string
	for _, file := range rig.Do(u.App, ops.RunDiff, ops.RunRef{Run: run}).Files {
		names = append(names, file.Path)
	}
	return strings.Join(names, " ")
}

// state is the checkout, the user's refs and their tools' folders, apart from Errand's branches.
func (u *user) state() string {
	return u.sh(`git for-each-ref | grep -v refs/heads/errand/; git stash list; git fsck --no-dangling --no-progress; cksum .git/config .git/HEAD .git/index
		for folder in . ~/.npm ~/go ~/.cargo ~/.cache/pypoetry ~/.cache/go-build ~/.local/share/pnpm; do
			[ ! -d $folder ] || find $folder -path ./.git -prune -o -printf '%p %s %T@\n' | sort | cksum
		done`)
}
