//go:build unix

package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

// asWorktree gives a task's latest run a linked git worktree, stored as database format 1 has it.
func (w *world) asWorktree(name, repo, work string) (path, branch string) {
	run := do(w, ops.RunGet, ops.RunRef{Name: name})
	path, branch = w.home.Path("worktrees", fmt.Sprint(name, "-", run.ID)), fmt.Sprint("errand/", name, "-", run.ID)
	w.sh(repo, fmt.Sprintf(`git worktree add -q -b %s %s; cd %[2]s; printf '%%s\n%%s' $(git rev-parse HEAD --absolute-git-dir) >%[2]s.base; %s`, branch, path, work))
	err := w.engine.Store.Update(func(tx *store.Tx) error {
		details, err := tx.Details(run.ID)
		var snapshot map[string]any
		if err == nil {
			err = json.Unmarshal(details.Snapshot, &snapshot)
		}
		if err != nil {
			return err
		}
		snapshot["spec"].(map[string]any)["worktree"], snapshot["spec"].(map[string]any)["workdir"] = true, repo+"/sub"
		snapshot["folder"], snapshot["worktree"] = path+"/sub", pairs("repo", repo, "path", path, "branch", branch)
		details.Snapshot, err = json.Marshal(snapshot)
		tx.SaveDetails(run.ID, &details)
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return path, branch
}

func (w *world) changed(ref ops.RunRef) string {
	var names []string
	for _, file := range do(w, ops.RunDiff, ref).Files {
		names = append(names, file.Path)
	}
	return strings.Join(names, " ")
}

const commitAll = "git add -A; git -c user.name=t -c user.email=t@localhost commit -qm work"

func TestAWorktreeOfFormat1KeepsItsDiffAndItsReply(t *testing.T) {
	for _, folder := range []string{"kept", "removed"} {
		t.Run(folder, func(t *testing.T) {
			w := newWorld(t)
			w.now.Store(time.Now().Add(-time.Hour).UnixMilli()) // the branch's log is by the real clock
			repo := w.repository()
			w.addAgent("old", "cat first ../note.out >second || true")
			w.rest()
			first := ops.RunRef{Run: w.runs("old")[0].ID}
			path, branch := w.asWorktree("old", repo, "echo first >sub/first; echo note >note.out; "+commitAll)
			w.sh(repo, "sed -i -E 's/> [0-9]+ /> 1577836800 /' .git/logs/refs/heads/"+branch)
			want := "first\nnote"
			if folder == "removed" {
				w.sh(repo, "git worktree remove "+path)
				want = "first"
			}
			do(w, ops.RunReply, ops.Reply{RunRef: first, Text: "again"})
			w.rest()
			reply := do(w, ops.RunGet, ops.RunRef{Name: "old"})
			if got := w.sh(repo, "git checkout -q "+branch+"; cat sub/second"); reply.State != task.Done || reply.Branch != branch || got != want {
				t.Errorf("the branch has %q: %s", got, reply.Report)
			}
			if got := w.changed(ops.RunRef{Run: reply.ID}); got != "sub/second" {
				t.Errorf("the reply changed %q", got)
			}
			if got := w.changed(first); got != "sub/first" || do(w, ops.RunGet, first).Branch != branch {
				t.Errorf("the first run changed %q", got)
			}
		})
	}
}

func TestARunThatWaitsInAWorktreeOfFormat1GoesOn(t *testing.T) {
	w := newWorld(t)
	repo := w.repository()
	w.add("old", "command", "cat half >second", "shell", true, "maxAttempts", 2)
	w.rest()
	_, branch := w.asWorktree("old", repo, "echo first >sub/first; "+commitAll+"; echo half >sub/half")
	w.pass(1)
	w.rest()
	w.expect("old", "done")
	if got := w.changed(ops.RunRef{Name: "old"}) + w.sh(repo, "git checkout -q "+branch+"; cat sub/second"); got != "sub/first sub/half sub/secondhalf" {
		t.Errorf("got %q", got)
	}
}
