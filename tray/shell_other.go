//go:build desktop && !linux

package tray

import "errand/core/message"

// macOS and Windows always have a tray and notifications, and need no token to raise a window.

func (*shell) takeActivation() string                     { return "" }
func (*shell) panelMayCome() bool                         { return false }
func (*shell) trayTrouble() (trouble, fix message.Phrase) { return trouble, fix }
func (*shell) notifyTrouble() message.Phrase              { return message.Phrase{} }
