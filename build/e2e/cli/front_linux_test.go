package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/front"
	"errand/core/ops"
	"errand/core/task"
)

var setUpLines = regexp.MustCompile(`(?m)^init .* allocs\n`)

// traced runs a command, and tells whether it was over before the program had set up its libraries.
func traced(cmd *exec.Cmd, env ...string) (out rig.Output, early bool) {
	var stdout, stderr strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(cmd.Env, env, []string{"GODEBUG=inittrace=1"}), &stdout, &stderr
	_ = cmd.Run()
	out = rig.Output{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: setUpLines.ReplaceAllString(stderr.String(), "")}
	return out, !strings.Contains(stderr.String(), "init reflect ")
}

// inApp is traced for a command that must be over early. An app that is slow to answer gets another chance.
func (s shell) inApp(env []string, args ...string) (out rig.Output) {
	s.T.Helper()
	rig.Until(s.T, fmt.Sprintf("the app to answer %q", args), func() (early bool) {
		out, early = traced(s.Command(args...), env...)
		return early
	})
	return out
}

func TestTheAppSaysWhatTheProgramWould(t *testing.T) {
	s := serve(t)
	other := filepath.Join(s.User, "another-build")
	if err := exec.Command("cp", s.Program, other).Run(); err != nil {
		t.Fatal(err)
	}
	s.OK("add", "--name", "ran", "--", "printf", "<a>\033[2J 界")
	s.OK("wait", "ran")
	s.OK("add", "--name", "later", "--cron", "0 3 1 1 *", "--", "true")
	for i := range 40 { // more than one buffer of output
		s.Add(task.Patch{"name": fmt.Sprint("t", i), "command": []string{"echo", strings.Repeat("x", 5000)}, "at": "2400-01-01"})
	}
	moving := regexp.MustCompile(`just now *|\d+[smh] ago *|刚刚 *|\d+ ?\p{Han}+前 *|"(since|until|now)":"[^"]*"| +`)
	var tried []string
	for _, line := range []string{
		"ls", "ls --json", "ls -n 2 --sort name", "ls --filter nonsense", "show ran", "show ran --json", "show ram", "show ram --json", "runs ran", "report ran",
		"queue", "status", "digest --since 1h", "pause later", "resume later", "pause", "unskip later", "skip ran", "restore ran", "archive nobody",
		"add --cron nonsense -- true", "add one two", "run nobody", "edit later --priority 3", "edit later", "rm nobody",
		"config", "config get timeout --json", "config --json get", "config set max-concurrent 3", "config set max-concurent 3", "config unset timeout",
		"diff ran", "export ran", "export ram", "logs ran", "logs ran --json -n 1", "logs later", "next @yearly", "next nonsense", "review", "review ran --diff", "stop later",
	} {
		args := strings.Fields(line)
		tried = append(tried, args[0])
		for _, env := range [][]string{nil, {"LANG=zh_CN.UTF-8"}} {
			own := s.Command(args...)
			own.Path = other
			want, early := traced(own, env...)
			got := s.inApp(env, args...)
			if early || got.Code != want.Code || got.Stderr != want.Stderr || moving.ReplaceAllString(got.Stdout, "") != moving.ReplaceAllString(want.Stdout, "") && !sameJSON(got.Stdout, want.Stdout) {
				t.Errorf("%s %s, early %v:\n got %.1500s\nwant %.1500s", env, line, early, got, want)
			}
		}
	}
	slices.Sort(tried)
	same(t, slices.Compact(tried), front.Verbs)
}

func sameJSON(a, b string) bool {
	unescaped := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">")
	return unescaped.Replace(a) == unescaped.Replace(b)
}

func TestTheAppTakesTheCallersFolderAndLeavesItsInputAlone(t *testing.T) {
	s := serve(t)
	s.Set("dispatch", false)
	dir := filepath.Dir(s.Write("shop/task.md", "From a file"))
	for name, args := range map[string][]string{"plain": {"Go"}, "piped": {"-"}, "item": {"--input", "-", "Go"}, "file": {"-f", "task.md"}, "long": {strings.Repeat("a", front.MaxRequest)}} {
		cmd := s.Command(append([]string{"add", "--name", name, "--allow", "path:."}, args...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader("From a pipe")
		if out, early := traced(cmd); out.Code != 0 || early && name != "plain" {
			t.Errorf("%s: early %v, %s", name, early, out)
		}
		same(t, []string{s.Task(name).Workdir, s.Task(name).Allow[0]}, []string{dir, "path:" + dir})
	}
	same(t, []string{s.Task("piped").Prompt, s.Task("file").Prompt}, []string{"From a pipe", "From a file"})

	export := s.Command("export", "--all", "tasks")
	export.Dir = dir
	if out, early := traced(export); out.Code != 0 || early || !strings.Contains(s.Read("shop/tasks/piped.md"), "From a pipe") {
		t.Errorf("export: early %v, %s", early, out)
	}

	s.OK("add", "--name", "later", "--at", "2400-01-01T00:00:00Z", "--", "true")
	if out, _ := traced(s.Command("show", "later"), "TZ=Asia/Tokyo"); !strings.Contains(out.Stdout, "2400 09:00") {
		t.Error(out)
	}
}

func TestACommandThatWaitsForTheAppIsCarriedOutOnce(t *testing.T) {
	s := serve(t)
	s.Set("dispatch", false)
	add := func() *exec.Cmd {
		cmd := s.Command("add", "--", "true")
		cmd.Env = append(cmd.Env, "GODEBUG=inittrace=1")
		trace, _ := cmd.StderrPipe()
		if err := errors.Join(syscall.Kill(s.PID(), syscall.SIGSTOP), cmd.Start()); err != nil {
			t.Fatal(err)
		}
		for said, piece := "", make([]byte, 4096); !strings.Contains(said, "init reflect "); { // it has stopped waiting on its own
			n, err := trace.Read(piece)
			if said += string(piece[:n]); err != nil {
				t.Fatal(said, err)
			}
		}
		time.Sleep(50 * time.Millisecond)
		return cmd
	}
	patient := add()
	if err := errors.Join(syscall.Kill(s.PID(), syscall.SIGCONT), patient.Wait()); err != nil {
		t.Fatal(err)
	}
	same(t, rig.Do(s.App, ops.TaskRows, ops.TaskQuery{}).Total, 1)

	bereft := add()
	s.Kill()
	_ = bereft.Wait()
	same(t, bereft.ProcessState.ExitCode(), 3)
}

func TestOutputThatCannotBeWrittenFailsTheCommand(t *testing.T) {
	s := serve(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	var said strings.Builder
	cmd := s.Command("ls", "--json")
	cmd.Stdout, cmd.Stderr = full, &said
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(said.String(), "no space left") {
		t.Error(cmd.ProcessState, said.String())
	}
}
