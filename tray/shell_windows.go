//go:build desktop

package tray

import (
	"runtime"

	"fyne.io/systray"
	"golang.org/x/sys/windows"

	"errand/core/ops"
	"errand/ui"
)

const iconFormat = ".ico"

type shell struct{}

func connectShell(*ui.Board) *shell { return &shell{} }

func (*shell) notify(_ ops.Place, send func() error) error { return send() }

// showIcon gives the tray a thread of its own: a window's messages reach only the thread that made it.
func (*shell) showIcon(build func()) {
	go func() {
		runtime.LockOSThread()
		systray.Run(build, nil)
	}()
}

// removeIcon is needed because Windows would go on showing a dead process's icon.
func (*shell) removeIcon() { systray.Quit() }

// yieldForeground lets the running Errand come to the front, which only the program that the
// user has just started may do.
func yieldForeground(pid int) {
	_, _, _ = windows.NewLazySystemDLL("user32.dll").NewProc("AllowSetForegroundWindow").Call(uintptr(pid)) // else it only flashes
}
