//go:build desktop && !linux

package tray

import (
	"errand/core/message"
	"errand/core/ops"
)

// shell is the system's tray and notifications, which macOS and Windows always have.
type shell struct{}

func connectShell(func(ops.Place)) *shell { return &shell{} }

func (*shell) notify(_ ops.Place, send func() error) error { return send() }
func (*shell) panelMayCome() bool                          { return false }
func (*shell) trayTrouble() (trouble, fix message.Phrase)  { return trouble, fix }
func (*shell) notifyTrouble() message.Phrase               { return message.Phrase{} }
