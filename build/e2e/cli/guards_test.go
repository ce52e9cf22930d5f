package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestAnEmptyValueTakesNoGuardAway(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--paused", "--budget", "$2", "--check", "true", "--env", "A=1", "Go")
	before := s.Task("job").Spec
	for _, key := range []string{"budget", "check", "only-if", "timeout", "deadline", "access", "setup", "base", "network", "worktree", "max-rounds", "env", "allow", "cron"} {
		refusal := key + ": there is no value"
		s.expect(1, refusal, "add", "--"+key+"=", "Go")
		s.expect(1, refusal, "edit", "job", "--"+key+"= ")
		s.expect(1, "line 2: "+refusal, "add", "-f", s.Write("job.md", "---\n"+key+": ''\n---\nGo"))
		if _, err := rig.Try(s.App, ops.TaskUpdate, ops.TaskChange{Name: "job", Task: task.Patch{key: ""}}); err == nil {
			t.Errorf("an empty %s was taken as JSON", key)
		}
	}
	s.expect(1, "line 1: budget: there is no value", "add", "-f", s.Write("job.md", "<!-- budget: -->\nGo"))
	s.expect(1, "no value.*config unset", "config", "set", "daily-budget", "")
	s.expect(2, "need a value", "edit", "job", "--unset", "", "--priority", "1")
	s.expect(2, "path is empty", "import", "crontab", "")
	same(t, s.Task("job").Spec, before)
	same(t, len(get[[]task.Task](s, "ls")), 1)

	s.OK("edit", "job", "--agent", "claude", "--fallback", "opencode", "--webhook", "http://127.0.0.1:1", "--timezone", "UTC")
	s.OK("edit", "job", "--unset", "budget,check,env", "--model=", "--workdir=", "--agent=", "--fallback=", "--cli=", "--webhook=", "--timezone=")
	same(t, s.Task("job").Spec, task.Spec{Name: "job", Title: "Go", Prompt: "Go"})
}

func TestEditsAtOnceAllCount(t *testing.T) {
	s := serve(t)
	args, want := []string{"add", "--name", "job", "--paused"}, map[string]string{}
	for i := range 20 {
		args = append(args, "--env", fmt.Sprintf("OLD%d=1", i))
		want[fmt.Sprint("NEW", i)] = "1"
	}
	s.OK(append(args, "Go")...)
	var edits sync.WaitGroup
	for i := range 20 {
		edits.Go(func() {
			if out, err := s.Command("edit", "job", "--env", fmt.Sprintf("NEW%d=1", i), "--unset", fmt.Sprint("env.OLD", i)).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	edits.Wait()
	same(t, s.Task("job").Env, want)
}

func TestAnOpenEditorUndoesNoOtherEdit(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--paused", "--budget", "$9", "--env", "A=1", "--allow", "tool:a", "One")
	editor := s.Write("editor", s.Program+` edit job --budget '$1' --env B=2 --allow tool:a --allow tool:b --check true
sed -i 's/One/Two/; s/A: 1/C: 3/; s/tool:a/tool:c/' "$1"`)
	s.onTerminal("", []string{"TMPDIR=" + s.User, "EDITOR=sh " + editor}, "edit", "job")
	got := s.Task("job")
	same(t, []any{got.Prompt, got.Budget, got.Check, got.Env, got.Allow}, []any{"Two", "$1", "true", object{"B": "2", "C": "3"}, []string{"tool:c", "tool:b"}})
}

func TestAFileReplacesOnlyItsOwnFoldersTask(t *testing.T) {
	s := serve(t)
	add := func(project, text string, flags ...string) task.Task {
		cmd := s.Command(append([]string{"add", "--json", "--paused", "-f", "PROMPT.md"}, flags...)...)
		cmd.Dir = filepath.Dir(s.Write(project+"/PROMPT.md", text))
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("in %s: %v", project, err)
		}
		return decode[task.Task](t, string(out))
	}
	shop, blog, other := add("shop", "Shop"), add("blog", "Blog"), add("old/blog", "Old")
	same(t, []string{shop.Name, blog.Name, other.Name[:12]}, []string{"PROMPT", "PROMPT-blog", "PROMPT-blog-"})
	same(t, []string{add("shop", "Shop 2").ID, add("blog", "Blog 2").ID, add("old/blog", "Old 2").ID}, []string{shop.ID, blog.ID, other.ID})
	s.OK("rm", "PROMPT")
	same(t, add("blog", "Blog 3").ID, blog.ID)
	same(t, add("shop", "<!-- name: PROMPT-blog -->\nNamed").ID, blog.ID)
	same(t, s.Task(other.Name).Prompt, "Old 2")
}

func TestBaseAndSetupNeedAWorktree(t *testing.T) {
	s := serve(t)
	if out, err := exec.Command("git", "init", "-q", filepath.Join(s.User, "shop")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.expect(1, "base: it applies to a private copy only", "add", "--base", "main", "Go")
	s.expect(1, "setup: it applies to a private copy only", "add", "--setup", "make", "--worktree=false", "Go")
	s.Set("workspaces.shop", filepath.Join(s.User, "shop"), "workspaces.shop.worktree", true, "setup", "make")
	s.OK("add", "--paused", "It only inherits one")
	s.OK("add", "--paused", "--name", "job", "--workdir", "shop", "--base", "main", "Go")
	s.expect(1, "base: it applies", "edit", "job", "--worktree=false")
	s.expect(1, "the task job could not run.*base", "config", "unset", "workspaces.shop.worktree")
	s.expect(1, "the task job could not run.*git repository", "config", "set", "workspaces.shop.workdir", s.User)
	s.OK("edit", "job", "--worktree=false", "--unset", "base")
}

func TestAStoppedAppHangsNoCommand(t *testing.T) {
	t.Parallel()
	frozen, healthy := shell{rig.Serve(t)}, shell{rig.Serve(t)}
	var patient []*exec.Cmd
	for _, s := range []shell{healthy, frozen} {
		s.OK("add", "--name", "job", "--shell", gated)
		s.WaitFor("job", task.Running, "")
	}
	for _, args := range [][]string{{"wait", "job"}, {"logs", "-f", "job"}} {
		patient = append(patient, healthy.Command(args...))
		if err := patient[len(patient)-1].Start(); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Kill(frozen.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(frozen.PID(), syscall.SIGCONT) }()
	var calls sync.WaitGroup
	for _, args := range [][]string{{"ls"}, {"status"}, {"wait", "job"}, {"logs", "-f", "job"}, {"quit"}, {"doctor"}, {"open", "job"}, {"skip", "job", "b", "c"}} {
		calls.Go(func() { frozen.expect(3, "has not answered for 10s", args...) })
	}
	calls.Wait()
	if err := os.WriteFile(filepath.Join(healthy.User, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range patient {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%q gave up on a healthy app: %v", cmd.Args[1:], err)
		}
	}
}
