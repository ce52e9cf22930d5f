//go:build unix

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const gated = `echo ran >>ran; echo $$ >>pids; echo before; until test -e go; do sleep 0.02; done; echo after; exit 42`

func kill(app *exec.Cmd) {
	_ = app.Process.Kill()
	_ = app.Wait()
}

func TestRoundOutlivesItsApp(t *testing.T) {
	for _, endsUnseen := range []bool{false, true} {
		t.Run(fmt.Sprint("ends unseen: ", endsUnseen), func(t *testing.T) {
			f := newFixture(t)
			app := f.app(gated)
			f.processes(1)
			kill(app)
			if endsUnseen {
				f.write("go", "", 0o600)
				f.await("the result", func() bool { return f.read("round/"+resultFile) != "" })
			}
			wait := f.begin(f.shell("echo again >>ran"))
			f.write("go", "", 0o600)
			r := wait()
			if f.want(r, "", 42); r.Tail != "before\nafter\n" || f.read("ran") != "ran\n" {
				t.Errorf("tail %q, ran %q", r.Tail, f.read("ran"))
			}
		})
	}
}

func TestJobDoesNotInheritIgnoredSignals(t *testing.T) {
	f := newFixture(t)
	self, _ := os.Executable()
	f.must(exec.Command("nohup", self, "__app", f.dir, "kill -HUP $$").Run())
	f.want(f.run(Spec{}), "", 129)
}

func TestEndingTheContextLeavesTheRound(t *testing.T) {
	f := newFixture(t)
	for range 2 { // as its launcher, then as its adopter
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := f.runIn(ctx, f.shell(gated))
			done <- err
		}()
		f.processes(1)
		time.AfterFunc(20*time.Millisecond, cancel)
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	f.write("go", "", 0o600)
	f.want(f.run(Spec{}), "", 42)
}

func TestAppKilledAtAnyMomentOfTheLaunch(t *testing.T) {
	const script = "echo ran >>ran; exit 5"
	for delay := time.Duration(0); delay < 6*time.Millisecond; delay += 250 * time.Microsecond {
		t.Run(delay.String(), func(t *testing.T) {
			f := newFixture(t)
			app := f.app(script)
			f.await("the lock", func() bool { _, err := os.Stat(filepath.Join(f.dir, lockFile)); return err == nil })
			time.Sleep(delay)
			_ = app.Process.Kill()
			rival := f.begin(f.shell(script))
			f.want(f.run(f.shell(script)), "", 5)
			if f.want(rival(), "", 5); f.read("ran") != "ran\n" {
				t.Errorf("ran %q", f.read("ran"))
			}
			_ = app.Wait()
		})
	}
}

func TestSupervisorKilledWhileNoAppRuns(t *testing.T) {
	f := newFixture(t)
	app := f.app(`sleep 600 & echo $! >>pids; echo $$ >>pids; exec env -i /bin/sleep 600`)
	tree := f.processes(2)
	kill(app)
	var marker started
	f.await("the job's record", func() bool { marker, _ = readStarted(f.dir); return marker.Job.PID != 0 })
	marker.Supervisor.signal(syscall.SIGKILL)
	f.want(f.run(f.shell("true")), CauseInterrupted, -1)
	f.wantGone(tree)
}

func TestRecoveryFromWhatIsOnDisk(t *testing.T) {
	spec := func(boot string) string { return fmt.Sprintf(`{"version":1,"id":"x","boot":%q}`, boot) }
	for name, c := range map[string]struct {
		files map[string]string
		cause string // "" means that the job is launched
	}{
		"half a spec":                {map[string]string{specFile: `{"vers`}, ""},
		"spec of this boot":          {map[string]string{specFile: spec(BootID())}, ""},
		"spec of an earlier boot":    {map[string]string{specFile: spec("earlier")}, CauseInterrupted},
		"empty marker":               {map[string]string{specFile: spec(BootID()), startedFile: ""}, CauseInterrupted},
		"result torn by a power cut": {map[string]string{resultFile: "\x00\x00"}, CauseInterrupted},
		"stopped before the reboot":  {map[string]string{specFile: spec("earlier"), stopFile: "user\n"}, "user"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for file, content := range c.files {
				f.write("round/"+file, content, 0o600)
			}
			if r := f.run(f.shell("echo ran >ran")); r.Cause != c.cause || (f.read("ran") != "") != (c.cause == "") {
				t.Errorf("ran %q: %+v", f.read("ran"), r)
			}
		})
	}
}

func TestReusedProcessIDIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		boot  string
		shift uint64
	}{"same boot": {BootID(), 1}, "same start time in another boot": {"earlier", 0}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			stranger := exec.Command("sleep", "600")
			stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			f.must(stranger.Start())
			defer kill(stranger)
			actual := identify(stranger.Process.Pid)
			recorded := process{actual.PID, actual.Start - c.shift}.json()
			f.write("round/"+specFile, fmt.Sprintf(`{"version":1,"id":"x","boot":%q}`, c.boot), 0o600)
			f.write("round/"+startedFile, fmt.Sprintf(`{"supervisor":%s,"job":%[1]s}`, recorded), 0o600)
			f.must(Stop(f.dir, "user"))
			if f.want(f.run(Spec{}), "user", -1); !alive(actual) {
				t.Error("a stranger was signalled")
			}
		})
	}
}

func TestSpecFromANewerAppIsRefused(t *testing.T) {
	r := &round{dir: t.TempDir(), spec: storedSpec{Version: formatVersion + 1, Spec: Spec{Argv: []string{"true"}}}}
	if result, err := r.supervise(nil, nil); err != nil || result.Cause != CauseSpawn || !strings.Contains(result.Error, "older") {
		t.Errorf("%+v, %v", result, err)
	}
}
