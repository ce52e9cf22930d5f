//go:build unix

package supervisor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func (f fixture) warm() (*Launcher, *os.Process) {
	self, _ := os.Executable()
	l := NewLauncher(self)
	f.t.Cleanup(l.Close)
	l.Warm()
	l.spares[0].expiry.Stop() // a loaded machine may take longer than its life
	return l, l.spares[0].cmd.Process
}

func (f fixture) prepared(script string) func() (Spec, []string, error) {
	return func() (Spec, []string, error) { return f.shell(script), []string{"PATH=/usr/bin:/bin"}, nil }
}

func TestASparesRoundCanBeAdopted(t *testing.T) {
	f := newFixture(t)
	l, spare := f.warm()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil && Size(f.dir, Log) == 0 {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if r, err := l.Run(ctx, f.dir, f.prepared(`printf $PPID; until [ -e go ]; do sleep 0.02; done; sleep 0.2; exit 7`)); !errors.Is(err, context.Canceled) {
		t.Fatal(r, err)
	}
	adopted := f.begin(f.shell("exit 1"))
	if err := os.WriteFile(filepath.Join(f.work, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if r := adopted(); r.Cause != "" || *r.ExitCode != 7 || r.Tail != strconv.Itoa(spare.Pid) {
		t.Errorf("%+v", r)
	}
}

func TestDeadSparesAreReplaced(t *testing.T) {
	f := newFixture(t)
	l, _ := f.warm()
	for len(l.spares) < mostSpares {
		spare, err := l.boot("", nil)
		if err != nil {
			t.Fatal(err)
		}
		l.keep(spare)
	}
	for _, spare := range l.spares {
		if err := spare.cmd.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		spare.read()
	}
	if r, err := l.Run(t.Context(), f.dir, f.prepared("echo once")); err != nil || r.Tail != "once\n" {
		t.Errorf("%+v, %v", r, err)
	}
}
