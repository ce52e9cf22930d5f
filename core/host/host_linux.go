package host

import (
	"os"
	"path/filepath"

	"github.com/godbus/dbus/v5"
)

func systemLanguage() string { return "" }

// SessionBus is the address of the user's session bus, or "". Left to find it by itself,
// the D-Bus library would start a stray bus.
func SessionBus() string {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" && address != "autolaunch:" {
		return address
	}
	socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
	if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
		return ""
	}
	return "unix:path=" + dbus.EscapeBusAddressValue(socket)
}
