//go:build linux

// Package landing tests review, merge, discard and undo through the real program, on real repositories.
package landing

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "3") // the command line still wins
	os.Exit(m.Run())
}

// user has a scheduler, and a checkout named shop on main.
type user struct {
	*rig.App
	repo string
}

// check fails while the files "left" and "right" both exist, or "broken" does.
const check = "sh check.sh"

// newUser calls each of prepare before the scheduler starts.
func newUser(t testing.TB, prepare ...func(*user)) *user {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	u := &user{App: rig.New(t)}
	u.repo = filepath.Dir(u.Write("shop/check.sh", "if [ -e left -a -e right -o -e broken ]; then echo the shop is shut; exit 1; fi\n"))
	u.sh(`git config --global user.name User; git config --global user.email user@localhost; git init -qb main
		seq 40 >list; echo .env >.gitignore; git add .; git commit -qm Start`)
	for _, step := range prepare {
		step(u)
	}
	u.Start()
	u.UseFakeAgent()
	u.Set("max-concurrent", 4)
	return u
}

// sh runs a line as the user, in their checkout.
func (u *user) sh(line string) string {
	u.T.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = u.repo, slices.Clip(u.Env)
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// command adds a task whose work is a shell line.
func (u *user) command(name, line string, more ...task.Patch) {
	u.T.Helper()
	u.add(task.Patch{"name": name, "shell": true, "command": []string{line}}, more)
}

// agent adds a task for the scripted agent, which runs one shell line in each round.
func (u *user) agent(name string, rounds []string, more ...task.Patch) {
	u.T.Helper()
	script := u.Write("scripts/"+name, "sh "+strings.Join(rounds, "\ndone\n---\nsh ")+"\ndone\n")
	// The script is named in the command, as a variable would count as a right of its own.
	program := u.Write("scripts/"+name+".sh", "#!/bin/sh\nFAKE_AGENT_SCRIPT='"+script+"' exec '"+rig.FakeAgent(u.T)+"' \"$@\"\n")
	if err := os.Chmod(program, 0o755); err != nil {
		u.T.Fatal(err)
	}
	u.Set("agents."+name+".adapter", "claude", "agents."+name+".command", program)
	u.add(task.Patch{"name": name, "prompt": "Do " + name, "agent": name, "maxUnblocks": 0}, more)
}

func (u *user) add(fields task.Patch, more []task.Patch) {
	u.T.Helper()
	maps.Copy(fields, task.Patch{"workdir": u.repo, "worktree": true, "maxAttempts": 1, "check": check})
	for _, patch := range more {
		maps.Copy(fields, patch)
	}
	u.Add(fields)
}

// done waits for tasks to succeed.
func (u *user) done(names ...string) {
	u.T.Helper()
	for _, name := range names {
		if run := u.Wait(name); run.State != task.Done {
			u.T.Fatalf("%s:\n%s", name, run.Report)
		}
	}
}

// review gives the waiting results by task.
func (u *user) review() map[string]ops.Result {
	u.T.Helper()
	var list []ops.Result
	if err := json.Unmarshal([]byte(u.OK("review", "--json")), &list); err != nil {
		u.T.Fatal(err)
	}
	byTask := map[string]ops.Result{}
	for _, r := range list {
		byTask[r.Task] = r
	}
	return byTask
}

func (u *user) waiting() string { return strings.Join(slices.Sorted(maps.Keys(u.review())), " ") }

// merge checks the outcomes, as "task:outcome" in order of name, and the exit code. It gives all that was said.
func (u *user) merge(want string, args ...string) (said string) {
	u.T.Helper()
	out := u.CLI(append([]string{"merge", "--json"}, args...)...)
	var list []ops.Landing
	if err := json.Unmarshal([]byte(out.Stdout), &list); err != nil {
		u.T.Fatal(out)
	}
	var got []string
	for _, l := range list {
		got, said = append(got, l.Task+":"+l.Outcome), said+l.Message+"\n"+l.Output
	}
	code := 0
	if strings.Contains(want, ":waiting") || strings.Contains(want, ":sent-back") {
		code = 1
	}
	if slices.Sort(got); strings.Join(got, " ") != want || out.Code != code {
		u.T.Fatalf("got %v, want %s\n%s", got, want, out)
	}
	return said
}

// whole fails unless the checkout is clean, and nothing of Errand's is left but these branches.
func (u *user) whole(branches int) {
	u.T.Helper()
	assert.Equal(u.T, "status", u.sh("git status --porcelain; git fsck --no-dangling --no-progress; git rev-list --merges main; git for-each-ref refs/errand/bases"), "")
	assert.Equal(u.T, "branches", len(strings.Fields(u.sh("git for-each-ref --format='%(refname)' refs/heads/errand"))), branches)
}
