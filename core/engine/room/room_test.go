package room

import (
	"os"
	"testing"

	"errand/core/host"
	"errand/core/task"
)

func TestAFileIsWrittenOnlyWhenInDoubt(t *testing.T) {
	g, now := Gauge{Home: host.Home(t.TempDir())}, task.Time(1e12)
	if err := g.Check(now); err != nil {
		t.Fatal(err)
	}
	// From here on the file cannot be written, so a check that passes has not tried.
	if err := os.MkdirAll(g.Home.Path(".room", "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := g.Check(now + 1); err != nil {
		t.Errorf("with 256 MiB free: %v", err)
	}
	if g.Check(now.Add(trusted)) == nil || g.Check(now+1) == nil {
		t.Error("an old proof was trusted, or one from before a failure")
	}
}

func TestALostHomeShowsAtOnce(t *testing.T) {
	g, now := Gauge{Home: host.Home(t.TempDir())}, task.Time(1e12)
	if g.Check(now) != nil || os.Remove(string(g.Home)) != nil || g.Check(now+1) == nil {
		t.Error("the system was not asked")
	}
}
