//go:build unix

package engine_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"errand/core/ops"
	"errand/core/task"
)

func (w *world) sh(dir, line string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + w.dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) repository() string {
	repo := w.t.TempDir()
	w.sh(repo, `git init -q -b main; mkdir sub; echo one >sub/file; printf 'prompt.txt\n*.out\n' >.gitignore; git add .
		git -c user.name=t -c user.email=t@localhost commit -qm first`)
	return repo
}

func TestEachRunGetsItsOwnBranch(t *testing.T) {
	w := newWorld(t)
	repo := w.repository()
	w.sh(repo, "echo mine >>sub/file")
	w.set("workspaces.shop.workdir", repo+"/sub", "workspaces.shop.worktree", true, "max-concurrent", 4)
	for i := range 4 {
		w.addAgent(fmt.Sprint("t", i), fmt.Sprintf("echo %d >>file; echo new >新", i), "workdir", "shop")
	}
	w.rest()
	for i := range 4 {
		ref := ops.RunRef{Name: fmt.Sprint("t", i)}
		run, diff := do(w, ops.RunGet, ref), do(w, ops.RunDiff, ref)
		if got := w.sh(repo, "git show "+run.Branch+":sub/file"); got != fmt.Sprint("one\n", i) {
			t.Errorf("%s has %q", run.Branch, got)
		}
		if len(diff.Files) != 2 || diff.Files[1].Path != "sub/新" || diff.Files[1].Added != 1 || diff.Files[1].Removed != 0 || !strings.Contains(diff.Patch, fmt.Sprintf("+%d\n", i)) {
			t.Errorf("%+v", diff)
		}
	}
	if got := w.sh(repo, "git status --porcelain --branch; cat sub/file"); got != "## main\n M sub/file\none\nmine" {
		t.Errorf("the checkout changed: %s", got)
	}

	first := do(w, ops.RunGet, ops.RunRef{Name: "t0"})
	do(w, ops.RunReply, ops.Reply{RunRef: ops.RunRef{Name: "t0"}, Text: "again"})
	w.rest()
	if got := w.sh(repo, "git show "+first.Branch+":sub/file"); got != "one\n0\n0" {
		t.Errorf("after a reply: %q", got)
	}
}

func TestOnlyWorkLeavesABranch(t *testing.T) {
	w := newWorld(t)
	repo := w.repository()
	for name, line := range map[string]string{"idle": "true", "ignored": "echo result >a.out", "failed": "echo half >>sub/file; exit 1"} {
		w.add(name, "command", line, "shell", true, "workdir", repo, "worktree", true)
	}
	w.rest()
	if got := w.sh(repo, "git for-each-ref --format='%(refname)'; ls "+w.home.Path("worktrees")); got != "refs/heads/"+do(w, ops.RunGet, ops.RunRef{Name: "failed"}).Branch+"\nrefs/heads/main" {
		t.Errorf("left: %s", got)
	}
	if listed := do(w, ops.RunGet, ops.RunRef{Name: "ignored"}).Copy.Ignored; len(listed) != 1 || w.sh(repo, "cat "+listed[0].Kept) != "result" {
		t.Errorf("ignored files: %+v", listed)
	}
	do(w, ops.TaskDelete, ops.Name{Name: "failed"})
	if w.sh(repo, "git branch --list 'errand/failed-*'") == "" {
		t.Error("deleting the task deleted its work")
	}
	refused(w, ops.TaskCreate, ops.NewTask{Task: task.Patch{"command": "true", "workdir": w.dir, "worktree": true}}, task.Invalid, "git repository")
}

func TestWorkIsCommittedOnTheRunsBranchAlone(t *testing.T) {
	w := newWorld(t)
	repo := w.repository()
	before := w.sh(repo, "git branch dev; git rev-parse dev")
	commit := "git -c user.name=t -c user.email=t@localhost commit -qam more"
	for name, line := range map[string]string{
		"moved":    "git checkout -q dev; echo new >sub/file",
		"branched": "git checkout -qb topic; echo new >sub/file; " + commit,
		"detached": "git checkout -q --detach; echo new >sub/file",
	} {
		w.add(name, "command", line, "shell", true, "workdir", repo, "worktree", true)
		w.rest()
		if got := w.sh(repo, "git show "+do(w, ops.RunGet, ops.RunRef{Name: name}).Branch+":sub/file"); got != "new" {
			t.Errorf("%s: its branch has %q", name, got)
		}
	}
	w.add("forked", "command", "echo a >sub/file; "+commit+"; git checkout -q dev; echo b >sub/file", "shell", true, "workdir", repo, "worktree", true)
	w.rest()
	run := do(w, ops.RunGet, ops.RunRef{Name: "forked"})
	if got := w.sh(run.Folder, "git show "+run.Branch+":sub/file; cat sub/file"); got != "a\nb" || run.Reason != task.ReasonCopy {
		t.Errorf("%q is left, and the report says: %s", got, run.Report)
	}
	if w.sh(repo, "git rev-parse dev") != before {
		t.Error("one of the user's branches was committed to")
	}
}

func TestTheLaterTaskIsToldOfTheBranch(t *testing.T) {
	w := newWorld(t)
	w.add("a", "command", "touch new", "workdir", w.repository(), "worktree", true, "cron", "@yearly")
	w.addAgent("b", "true", "after", []string{"a"}, "workdir", w.dir)
	w.run("a")
	if prompt := w.sh(w.dir, "cat prompt.txt"); !strings.Contains(prompt, do(w, ops.RunGet, ops.RunRef{Name: "a"}).Branch) {
		t.Errorf("prompt: %s", prompt)
	}
}

func TestADefaultWorktreeBreaksNoTask(t *testing.T) {
	w := newWorld(t)
	w.add("own", "cron", "@yearly")
	w.add("plain", "cron", "@yearly", "workdir", w.dir)
	if err := w.trySet("worktree", true); err == nil || !strings.Contains(err.Error(), "the task plain") {
		t.Fatalf("got %v", err)
	}
	do(w, ops.TaskUpdate, ops.TaskChange{Name: "plain", Task: task.Patch{"worktree": false}})
	w.set("worktree", true)
	w.run("own")
	w.expect("own", "done")
}
