package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"errand/core/message"

	"github.com/godbus/dbus/v5"
)

// awakeReason is for the system to show, so it is in the system's language.
func awakeReason() string { return message.Language(Language()).Say("host.awake") }

func systemLanguage() string { return "" }

// holdAwake asks both logind and the desktop, because GNOME and Xfce suspend by their own
// idle timers. It returns when ctx ends, or earlier if neither agrees.
func holdAwake(ctx context.Context) error {
	var logind, desktop error
	var both sync.WaitGroup
	both.Go(func() { logind = inhibitLogind(ctx) })
	both.Go(func() { desktop = inhibitDesktop(ctx) })
	both.Wait()
	return errors.Join(logind, desktop)
}

func inhibitLogind(ctx context.Context) error {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	var lock dbus.UnixFD
	err = bus.Object("org.freedesktop.login1", "/org/freedesktop/login1").
		CallWithContext(ctx, "org.freedesktop.login1.Manager.Inhibit", 0, "idle", "Errand", awakeReason(), "block").Store(&lock)
	_ = bus.Close()
	if err != nil {
		return err
	}
	syscall.CloseOnExec(int(lock))
	<-ctx.Done()
	return syscall.Close(int(lock))
}

// inhibitDesktop's request lasts as long as its connection.
func inhibitDesktop(ctx context.Context) error {
	address := SessionBus()
	if address == "" {
		return errors.New("no session bus")
	}
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	const gnomeSuspend = uint32(4)
	err = bus.Object("org.gnome.SessionManager", "/org/gnome/SessionManager").
		CallWithContext(ctx, "org.gnome.SessionManager.Inhibit", dbus.FlagNoAutoStart, "Errand", uint32(0), awakeReason(), gnomeSuspend).Err
	if err != nil {
		err = bus.Object("org.freedesktop.PowerManagement", "/org/freedesktop/PowerManagement/Inhibit").
			CallWithContext(ctx, "org.freedesktop.PowerManagement.Inhibit.Inhibit", dbus.FlagNoAutoStart, "Errand", awakeReason()).Err
	}
	if err == nil {
		<-ctx.Done()
	}
	return err
}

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
