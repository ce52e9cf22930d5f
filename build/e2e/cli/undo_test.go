package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// inProject runs a shell line in the folder "project".
func (s shell) inProject(line string) string {
	s.T.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = filepath.Join(s.User, "project"), s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.T.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// withProject has a checkout with uncommitted work.
func withProject(t *testing.T) shell {
	s := serve(t)
	s.Write("project/sub/a.txt", "one\n")
	s.inProject("git init -qb main; git config user.name Test; git config user.email test@example.com; git add -A; git commit -qm first; echo mine >notes.txt")
	return s
}

func (s shell) addInProject(name, script string, more task.Patch) {
	s.T.Helper()
	more["name"], more["prompt"], more["workdir"] = name, "Go", filepath.Join(s.User, "project")
	more["env"] = map[string]string{"FAKE_AGENT_SCRIPT": s.Write(name+".script", script)}
	s.Add(more)
}

func TestUndoARunInTheCheckout(t *testing.T) {
	s := withProject(t)
	s.addInProject("tidy", "sh rm notes.txt; echo two >sub/a.txt; git commit -qam tidied\ndone\n", task.Patch{})
	s.OK("wait", "tidy")
	s.expect(0, `-mine\n.*-one\n\+two\n`, "diff", "tidy")
	const look = "cat sub/a.txt; git status --short; git log --format=%s"
	const ran, undone = "two\ntidied\nfirst\n", "one\n?? notes.txt\nUndo run 1 of tidy\ntidied\nfirst\n"

	s.expect(0, `restore +notes.txt\n +restore +sub/a.txt\n +revert +\w+ tidied\n +commit on +main\nNothing was changed`, "undo", "tidy", "--dry-run")
	if shown := s.onTerminal("\n", noColour, "undo", "tidy"); !strings.Contains(shown, "notes.txt") || !strings.Contains(shown, "[y/N]") {
		t.Errorf("got %q", shown)
	}
	same(t, s.inProject(look), ran)
	s.onTerminal("y\n", noColour, "undo", "tidy")
	same(t, s.inProject(look), undone)

	s.expect(0, `notes.txt.*changes of run 1 are back`, "undo", "tidy", "--run", "1")
	s.inProject("echo three >sub/a.txt")
	s.expect(1, `nothing was changed.*overlap.*sub/a.txt`, "undo", "tidy")
	s.inProject("git checkout -q sub")
	same(t, get[ops.Undo](s, "undo", "tidy").Files, []ops.UndoFile{{Path: "notes.txt", Action: "restore"}, {Path: "sub/a.txt", Action: "restore"}})
	if shown := s.onTerminal("", noColour, "undo", "tidy", "--yes"); strings.Contains(shown, "[y/N]") || !strings.Contains(shown, "are back") {
		t.Errorf("got %q", shown)
	}
}

func TestUndoSaysWhyItCannot(t *testing.T) {
	s := withProject(t)
	s.addInProject("copy", "write x x\ndone\n", task.Patch{"worktree": true})
	s.addInProject("quiet", "done\n", task.Patch{})
	s.OK("add", "--name", "plain", "--", "true")
	for _, name := range []string{"copy", "quiet", "plain"} {
		s.OK("wait", name)
	}
	s.expect(1, `checkout was not touched.*on the branch errand/copy-1`, "undo", "copy")
	s.expect(0, `nothing to take back`, "undo", "quiet")
	s.expect(1, `has no checkpoint`, "undo", "plain")

	s.OK("add", "--name", "busy", "--workdir", filepath.Join(s.User, "project/sub"), "--", "sleep", "600")
	s.WaitFor("busy", task.Running, "")
	s.expect(1, `has not ended`, "undo", "busy")
	s.expect(1, `busy is running in .*project;`, "undo", "quiet")
}

func TestAReplyAndAStoppedRunAreUndoneApart(t *testing.T) {
	s := withProject(t)
	s.addInProject("tidy", "write first 1\ndone\n---\nwrite second 2\nhang\n", task.Patch{})
	s.OK("wait", "tidy")
	s.OK("reply", "tidy", "More")
	rig.Until(t, "the live run's diff", func() bool { return strings.Contains(s.CLI("diff", "tidy").Stdout, "+2") })
	s.expect(1, `tidy is running in`, "undo", "tidy", "--run", "1")
	s.OK("stop", "tidy")
	s.inProject("echo 3 >third")
	same(t, get[ops.Undo](s, "undo", "tidy", "--run", "1").Files, []ops.UndoFile{{Path: "first", Action: "delete"}})
	same(t, get[ops.Undo](s, "undo", "tidy").Files, []ops.UndoFile{{Path: "second", Action: "delete"}})
	same(t, s.inProject("git status --short"), "?? notes.txt\n?? third\n")
}
