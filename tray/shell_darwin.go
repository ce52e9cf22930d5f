//go:build desktop

package tray

import (
	"time"

	"fyne.io/systray"

	"errand/core/ops"
	"errand/ui"
)

const iconFormat = ".png"

type shell struct{ sent sentLog }

func connectShell(board *ui.Board) *shell {
	s := &shell{}
	board.OnNotification = func(id string) { board.Show(s.sent.place(id)) }
	return s
}

// notify has send show a notification, whose click leads to place. Calls come one at a time.
func (s *shell) notify(place ops.Place, send func() error) error {
	s.sent.add(time.Now(), place)
	return send()
}

// showIcon joins the board's event loop. systray calls build on another goroutine.
func (*shell) showIcon(build func()) {
	start, _ := systray.RunWithExternalLoop(build, nil)
	ui.OnMainThread(start)
}

// removeIcon has nothing to do: the icon goes with the process.
func (*shell) removeIcon() {}

func yieldForeground(int) {}
