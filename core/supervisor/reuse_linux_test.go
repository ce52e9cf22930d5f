package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// inTurn runs each round that it is given with one launcher, and gives the job's supervisor.
func inTurn(t *testing.T) (l *Launcher, run func(f fixture, spec Spec, env ...string) (supervisor int, r Result)) {
	l, _ = fixtureIn(t).warm()
	return l, func(f fixture, spec Spec, env ...string) (int, Result) {
		t.Helper()
		r, err := l.Run(t.Context(), f.dir, func() (Spec, []string, error) { return spec, append(env, "PATH=/usr/bin:/bin"), nil })
		if err != nil {
			t.Error(err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, s := range l.spares {
			s.expiry.Stop()
		}
		marker, _ := readStarted(f.dir)
		return marker.Supervisor.PID, r
	}
}

func TestASupervisorCarriesNothingToItsNextRound(t *testing.T) {
	_, run := inTurn(t)
	var first, descriptors int
	for i := range 20 {
		f := fixtureIn(t)
		spec := f.shell(`echo "$A$B" $(ls /proc/$$/fd | grep -c .); cat; exit ` + strconv.Itoa(i))
		spec.Stdin = strings.Repeat("in", i%2)
		pid, r := run(f, spec, fmt.Sprintf("%c=%d", 'A'+i%2, i))
		if i == 0 {
			first = pid
		}
		if words := strings.Fields(r.Tail); pid != first || *r.ExitCode != i || words[0] != strconv.Itoa(i) || words[1] > "5" || len(words) != 2+i%2 {
			t.Fatalf("round %d, by %d after %d: %+v", i, pid, first, r)
		}
		if descriptors = len(numbersIn(fmt.Sprintf("/proc/%d/fd", pid))); descriptors > 12 {
			t.Fatalf("%d descriptors after round %d", descriptors, i)
		}
	}
}

func TestOnlyARoundThatLeftNothingFreesItsSupervisor(t *testing.T) {
	for name, change := range map[string]func(*Spec){
		"a watcher":     func(s *Spec) { s.Watch = []byte(`{}`) },
		"kept children": func(s *Spec) { s.KeepChildren = true },
		"a timeout":     func(s *Spec) { s.Argv, s.Timeout = []string{"sleep", "60"}, time.Millisecond },
	} {
		l, run := inTurn(t)
		f := fixtureIn(t)
		spec := f.shell("true")
		change(&spec)
		if run(f, spec); len(l.spares) != 0 {
			t.Errorf("kept after %s", name)
		}
	}
}

func TestASupervisorThatCannotKeepRoundsApartTakesNoOther(t *testing.T) {
	for name, script := range map[string]string{
		"a signal during git's upkeep": `bash -c 'exec -a git sh -c ": >up; while kill -0 $0; do sleep 0.01; done; kill $1; sleep 60" gc --auto' $$ $PPID &
			until [ -e up ]; do sleep 0.01; done`,
		"a marker that cannot be written": `rm "$ROUND/started"; mkdir "$ROUND/started"`,
	} {
		l, run := inTurn(t)
		f := fixtureIn(t)
		if _, r := run(f, f.shell(script), "ROUND="+f.dir); len(l.spares) != 0 {
			t.Errorf("kept after %s: %+v", name, r)
		}
	}
}

func TestALateStopSparesTheNextRound(t *testing.T) {
	_, run := inTurn(t)
	earlier, later := fixtureIn(t), fixtureIn(t)
	first, _ := run(earlier, earlier.shell("true"))
	go func() {
		for Size(later.dir, Log) == 0 {
			time.Sleep(time.Millisecond)
		}
		if err := Stop(earlier.dir, "user"); err != nil {
			t.Error(err)
		}
		_ = os.WriteFile(filepath.Join(later.work, "go"), nil, 0o600)
	}()
	if second, r := run(later, later.shell(`echo up; until [ -e go ]; do sleep 0.01; done; sleep 0.1`)); second != first || r.Cause != "" {
		t.Errorf("by %d after %d: %+v", second, first, r)
	}
}

func TestASpareEndsWithTheSystem(t *testing.T) {
	l, run := inTurn(t)
	earlier, later := fixtureIn(t), fixtureIn(t)
	first, _ := run(earlier, earlier.shell("true"))
	if err := syscall.Kill(first, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	l.spares[0].read()
	if second, r := run(later, later.shell("true")); second == first || r.Cause != "" {
		t.Errorf("by %d after %d: %+v", second, first, r)
	}
}
