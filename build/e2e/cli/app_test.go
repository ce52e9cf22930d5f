package cli_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"errand/build/e2e/rig"
	"errand/core/api"
	"errand/core/ops"
	"errand/core/task"
)

// copyProgram installs errand somewhere else. Another process writes the file, because one
// that is open for writing while a parallel test forks cannot be run.
func copyProgram(t *testing.T, to string) {
	t.Helper()
	if out, err := exec.Command("install", rig.Errand(t), to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// writeDesktop puts a script where errand looks for the desktop app.
func writeDesktop(s shell, script string) {
	s.T.Helper()
	source := s.Write("desktop.sh", "#!/bin/sh\n"+script+"\n")
	if out, err := exec.Command("install", source, filepath.Join(filepath.Dir(s.Program), "errand-desktop")).CombinedOutput(); err != nil {
		s.T.Fatalf("%v: %s", err, out)
	}
}

func TestOpenSaysWhyThereIsNoBoard(t *testing.T) {
	s := stopped(t)
	s.Env, s.Program = append(s.Env, "DISPLAY=:none"), s.Write("bin/errand", "")
	copyProgram(t, s.Program)
	writeDesktop(s, `echo "no WebKit for $ERRAND_HOME" >&2; exit 1`)
	s.expect(1, `could not start: no WebKit for .*\.errand`)
	s.Start()
	s.expect(1, `headless`)
	s.expect(1, `no task named`, "open", "nothing")
}

func TestServeIsReadyFirstAndRunsOncePerHome(t *testing.T) {
	s := stopped(t)
	cmd := s.Command("serve", "--port", "0")
	both, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err != nil || cmd.Start() != nil {
		t.Fatal("cannot start errand serve")
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	line, _ := bufio.NewReader(both).ReadString('\n')
	same(t, decode[object](t, line), object{"ready": true, "port": get[ops.Status](s, "status").Port})
	s.expect(1, `already running`, "serve", "--port", "0")
	if _ = cmd.Process.Signal(os.Interrupt); cmd.Wait() != nil {
		t.Errorf("after Ctrl-C: %v", cmd.ProcessState)
	}
}

func TestWaitAndFollowOutlastRestarts(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--shell", gated)
	follow := s.Command("logs", "-f", "job")
	pipe, err := follow.StdoutPipe()
	if err != nil || follow.Start() != nil {
		t.Fatal("cannot start errand logs")
	}
	output := bufio.NewReader(pipe)
	first, _ := output.ReadString('\n')

	_ = syscall.Kill(s.PID(), syscall.SIGTERM)
	same(t, s.WaitExit(), 0)
	s.Start()
	s.expect(0, `left 1 run going`, "quit")
	s.Start() // at once: quit has waited for the lock

	// run --follow has had an answer by the time that it prints.
	s.OK("add", "--name", "other", "--every", "1d", "--shell", gated+"; exit 4")
	var said bytes.Buffer
	run := s.Command("run", "other", "--follow")
	live, err := run.StdoutPipe()
	if err != nil || run.Start() != nil {
		t.Fatal("cannot start errand run")
	}
	_, _ = live.Read(make([]byte, 1))
	s.Kill()
	s.Write("go", "")
	s.Start()

	rest, _ := output.ReadString(0)
	if err := follow.Wait(); err != nil || first+rest != "before\nafter\n" {
		t.Errorf("logs -f gave %q, %v", first+rest, err)
	}
	_, _ = said.ReadFrom(live)
	if _ = run.Wait(); run.ProcessState.ExitCode() != 1 || !strings.Contains(said.String(), "after\nother failed: exit") {
		t.Errorf("run --follow gave %q, %v", &said, run.ProcessState)
	}
}

func TestQuitWaitsOrStops(t *testing.T) {
	s := serve(t)
	s.OK("add", "--name", "job", "--shell", gated)
	s.WaitFor("job", task.Running, "")
	s.expect(0, `^Errand has quit.\n$`, "quit", "--stop")
	s.Start()
	s.expect(1, `stopped: user`, "wait", "job")

	s.OK("run", "job")
	quit := s.Command("quit", "--wait")
	if err := quit.Start(); err != nil {
		t.Fatal(err)
	}
	rig.Until(t, "the app to be quitting", func() bool { return get[ops.Status](s, "status").Quitting })
	s.Write("go", "")
	if err := quit.Wait(); err != nil || s.Home.Locked() {
		t.Fatalf("quit --wait: %v, and the lock is held: %v", err, s.Home.Locked())
	}
	s.Start()
	s.expect(0, `job done`, "wait", "job")
}

func TestConfig(t *testing.T) {
	s := serve(t)
	s.expect(0, `^2\n$`, "config", "get", "max-concurrent")
	s.expect(0, `max-concurrent is now 4`, "config", "set", "max-concurrent", "4")
	same(t, get[object](s, "config", "get")["maxConcurrent"], 4)
	s.expect(0, `^"2h"\n$`, "config", "set", "timeout", "2h", "--json")
	s.expect(0, `defaults.timeout +2h`, "config", "get")
	s.expect(0, `timeout is now 90m`, "config", "unset", "timeout")
	s.expect(1, `between 1 and 64`, "config", "set", "max-concurrent", "0")
	s.expect(1, `did you mean max-concurrent\?`, "config", "get", "max-concurent")

	s.OK("config", "set", "agents.mine.command", "./bin/mine")
	s.OK("config", "set", "agents.mine.args", "-p {{prompt}}")
	same(t, get[object](s, "config", "get", "agents.mine"), object{"command": s.User + "/bin/mine", "args": "-p {{prompt}}"})
	s.expect(0, `^agents.mine.args\t.*agents.mine.command\t|^agents.mine.command\t`, "__complete", "config", "set", "agents.mi")
	s.expect(0, `not set`, "config", "unset", "agents.mine")
}

func TestTokenStatusAndDoctor(t *testing.T) {
	s := serve(t)
	old := s.OK("token")
	fresh := s.OK("token", "--rotate")
	stored, _ := os.ReadFile(s.Home.TokenFile())
	if old == fresh || fresh != string(stored) || get[object](s, "token")["token"] != strings.TrimSpace(fresh) {
		t.Errorf("the token went from %q to %q, and %q is stored", old, fresh, stored)
	}
	s.expect(0, `^whsec_\S+\n$`, "token", "--webhook")
	// Whether the sandbox is a problem depends on the machine.
	s.expect(min(1, strings.Count(s.CLI("doctor", "--json").Stdout, `"level":"problem"`)), `ok +claude .*fakeagent.*ok +inbox`, "doctor")

	s.OK("add", "--name", "broken", "--", "false")
	s.OK("add", "--name", "later", "--every", "3h", "--", "true")
	s.Wait("broken")
	s.expect(0, `running headless.*2 tasks, 0 running.*Needs you\n  broken +failed: exit.*Next\n  later .*\(in 3h\)`, "status")
}

func TestImport(t *testing.T) {
	s := serve(t)
	s.Write("tab", "@daily echo one\n61 * * * * echo bad\n")
	s.expect(1, `imported .*refused .*minute 61.*dry run`, "import", "crontab", "tab", "--dry-run")
	same(t, get[[]object](s, "ls"), []object{})
	if out := s.CLIWithInput("@daily echo one\n", "import", "crontab", "-"); out.Code != 0 || !strings.Contains(out.Stderr, "--activate") {
		t.Fatal(out)
	}
	s.expect(0, `paused`, "ls")
	s.expect(1, `activated`, "import", "tab", "--activate")
	same(t, get[[]object](s, "ls")[0]["paused"], false)
	s.expect(1, `standard input is empty`, "import", "crontab", "-")
}

func TestAnotherVersionIsNoted(t *testing.T) {
	s := serve(t)
	same(t, s.expect(0, ``, "token").Stderr, "")

	// Stand between the command and the app, and make the app look older.
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", s.Port)})
		},
		ModifyResponse: func(r *http.Response) error { r.Header.Set(api.VersionHeader, "0.0.1"); return nil },
	})
	defer proxy.Close()
	defer s.Write(".errand/address", fmt.Sprint("127.0.0.1:", s.Port))
	s.Write(".errand/address", proxy.Listener.Addr().String())
	if out := s.expect(0, ``, "ls", "--json"); out.Stdout != "[]\n" || !strings.Contains(out.Stderr, "the running Errand is 0.0.1") {
		t.Error(out)
	}
}

func TestConfigTakesAValueAsItWasMeant(t *testing.T) {
	s := serve(t)
	s.expect(1, `UTF-8`, "config", "set", "model", "caf\xe9")
	s.expect(0, `workdir is now /.*/shop\n`, "config", "set", "workdir", "./shop")
	s.OK("config", "set", "workspaces.shop", "shop")
	s.expect(0, `workdir is now shop\n`, "config", "set", "defaults.workdir", "shop")
	s.expect(0, `现在是 zh-CN`, "--json=false", "config", "set", "language", "zh-CN") // the flag keeps it out of the app
}
