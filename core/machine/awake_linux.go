package machine

import (
	"context"
	"errors"
	"syscall"

	"github.com/godbus/dbus/v5"

	"errand/core/host"
)

const (
	gnomeSession = "org.gnome.SessionManager"
	powerManager = "org.freedesktop.PowerManagement" // KDE's and Xfce's
)

// holdAwake asks the desktop, which suspends by its own idle timer and still lets the screen sleep.
// Only without one does it ask logind. It asks anew when a desktop comes or goes, as Errand may start first.
func holdAwake(ctx context.Context, answer func(error)) error {
	for ctx.Err() == nil {
		holdUntilDesktopChanges(ctx, answer)
	}
	return nil
}

func holdUntilDesktopChanges(ctx context.Context, answer func(error)) {
	changes := make(chan *dbus.Signal, 8)
	session, err := watchDesktop(ctx, changes)
	if err == nil {
		defer func() { _ = session.Close() }() // which withdraws the request
		err = inhibitDesktop(ctx, session)
	} else {
		changes = nil
	}
	if err != nil {
		var lock dbus.UnixFD
		if lock, err = inhibitLogind(ctx); lock > 0 {
			defer func() { _ = syscall.Close(int(lock)) }()
		}
	}
	if ctx.Err() == nil {
		answer(err)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case signal, open := <-changes:
			if !open || signal.Name == ownerChanged {
				return
			}
		}
	}
}

func watchDesktop(ctx context.Context, changes chan *dbus.Signal) (*dbus.Conn, error) {
	address := host.SessionBus()
	if address == "" {
		return nil, errors.New("no session bus")
	}
	session, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	session.Signal(changes)
	if err := errors.Join(matchOwner(session, gnomeSession), matchOwner(session, powerManager)); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func inhibitDesktop(ctx context.Context, session *dbus.Conn) error {
	const suspend = uint32(4) // and not 8, which would keep the screen on
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	if session.Object(gnomeSession, "/org/gnome/SessionManager").
		CallWithContext(ctx, gnomeSession+".Inhibit", dbus.FlagNoAutoStart, "Errand", uint32(0), reason(), suspend).Err == nil {
		return nil
	}
	return session.Object(powerManager, "/org/freedesktop/PowerManagement/Inhibit").
		CallWithContext(ctx, powerManager+".Inhibit.Inhibit", dbus.FlagNoAutoStart, "Errand", reason()).Err
}

// inhibitLogind gives neither a lock nor an error where there is no logind: nothing suspends such a machine.
// An idle lock would keep KDE, swayidle and hypridle from blanking and locking the screen, so it is only for
// a user who may not block sleep, which by default is one who is not at the screen.
func inhibitLogind(ctx context.Context) (lock dbus.UnixFD, err error) {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return 0, nil
	}
	defer func() { _ = bus.Close() }()
	for _, what := range []string{"sleep", "idle"} {
		err = bus.Object(logind, logindPath).CallWithContext(ctx, logind+".Manager.Inhibit", 0, what, "Errand", reason(), "block").Store(&lock)
		if err == nil {
			syscall.CloseOnExec(int(lock))
			return lock, nil
		} else if isAbsent(err) {
			return 0, nil
		}
	}
	return 0, err
}
