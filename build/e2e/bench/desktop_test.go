//go:build linux

package bench_test

import (
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
)

func withWebKit(a *desk.App) int { return memoryOf("Pss:", append(a.Children("WebKit"), a.PID())...) }

// BenchmarkDesktopMemory weighs the release program and WebKit's processes, on 10,000 tasks.
func BenchmarkDesktopMemory(b *testing.B) {
	d := desk.Start(b, desk.Options{})
	a := d.NewApp()
	rig.Seed(b, a.Home, 10_000, 100_000)
	a.LaunchAs(a.Desktop(desk.Release, "--hidden"))
	t := newTable("Desktop program")
	weigh := func(when string) {
		time.Sleep(10 * time.Second)
		t.set(when, "PSS, all processes", mib(withWebKit(a)))
	}
	weigh("Before the board opens")
	d.ClickTray(1)
	a.WaitWindow()
	weigh("Board open")
	a.CloseWindow()
	weigh("After it closes")
	t.print()
}
