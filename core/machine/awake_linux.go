package machine

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/godbus/dbus/v5"

	"errand/core/host"
	"errand/core/message"
)

const (
	gnomeSession = "org.gnome.SessionManager"
	powerManager = "org.freedesktop.PowerManagement" // KDE's, and Xfce's too
	xfceManager  = "org.xfce.PowerManager"

	askAgain = time.Minute // after a refusal
)

// A hold lasts until its context ends. Its channels tell of the services that it depends on coming and going.
type hold struct {
	desktop, system chan *dbus.Signal
}

// holdAwake asks anew when a service comes or goes, as Errand may start first. It gives up the old hold only then.
func holdAwake(ctx context.Context, answer func(error)) error {
	release := func() {}
	for ctx.Err() == nil {
		var h hold
		held, end := context.WithCancel(ctx)
		err := h.take(held)
		release()
		if release = end; ctx.Err() == nil {
			answer(err)
		}
		h.awaitChange(ctx, err != nil)
	}
	release()
	return nil
}

// take asks the desktop, which suspends by its own idle timer and still lets the screen sleep, or else logind.
// There an idle lock would keep KDE, swayidle and hypridle from blanking and locking the screen, so it is only
// for a user who may not block sleep, which by default is one who is not at the screen.
func (h *hold) take(ctx context.Context) error {
	if session, err := h.watchDesktop(ctx); err == nil {
		// Xfce's inhibitor keeps the screen on and unlocked, and a sleep lock would keep it from acting on the lid.
		if hasOwner(ctx, session, xfceManager) {
			return errors.Join(h.inhibitLogind(ctx, "idle"), xfceSleeps(ctx, session))
		} else if inhibitDesktop(ctx, session) == nil {
			return nil
		}
	}
	return h.inhibitLogind(ctx, "sleep", "idle")
}

func (h *hold) awaitChange(ctx context.Context, refused bool) {
	var again <-chan time.Time
	if refused {
		again = time.After(askAgain)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-again:
			return
		case signal, open := <-h.desktop:
			if !open || signal.Name == ownerChanged {
				return
			}
		case signal, open := <-h.system:
			if !open || hasCome(signal) {
				return
			}
		}
	}
}

// watchDesktop gives a connection that ends with ctx, which withdraws its requests.
func (h *hold) watchDesktop(ctx context.Context) (*dbus.Conn, error) {
	address := host.SessionBus()
	if address == "" {
		return nil, errors.New("no session bus")
	}
	session, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	changes := make(chan *dbus.Signal, 8)
	session.Signal(changes)
	if err := errors.Join(matchOwner(session, gnomeSession), matchOwner(session, powerManager), matchOwner(session, xfceManager)); err != nil {
		return nil, err
	}
	h.desktop = changes
	return session, nil
}

func hasOwner(ctx context.Context, bus *dbus.Conn, name string) (has bool) {
	_ = call(ctx, bus.BusObject(), 0, "org.freedesktop.DBus.NameHasOwner", name).Store(&has)
	return has
}

// xfceSleeps is an error if the user has set Xfce to suspend when idle on mains, which it does not by default.
func xfceSleeps(ctx context.Context, session *dbus.Conn) error {
	const oldNever = 14 // its slider's lowest stop, before that became 0
	var minutes uint32
	_ = call(ctx, session.Object("org.xfce.Xfconf", "/org/xfce/Xfconf"), 0, "org.xfce.Xfconf.GetProperty",
		"xfce4-power-manager", "/xfce4-power-manager/inactivity-on-ac").Store(&minutes) // it fails while that is unset
	if minutes == 0 || minutes == oldNever {
		return nil
	}
	return message.Error("power.xfce")
}

func inhibitDesktop(ctx context.Context, session *dbus.Conn) error {
	const suspend = uint32(4) // and not 8, which would keep the screen on
	if call(ctx, session.Object(gnomeSession, "/org/gnome/SessionManager"), dbus.FlagNoAutoStart,
		gnomeSession+".Inhibit", "Errand", uint32(0), reason(), suspend).Err == nil {
		return nil
	}
	return call(ctx, session.Object(powerManager, "/org/freedesktop/PowerManagement/Inhibit"), dbus.FlagNoAutoStart,
		powerManager+".Inhibit.Inhibit", "Errand", reason()).Err
}

// inhibitLogind takes the first kind of lock that it may. Where there is no logind it gives no error: nothing suspends such a machine.
func (h *hold) inhibitLogind(ctx context.Context, kinds ...string) error {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return nil
	}
	changes := make(chan *dbus.Signal, 8)
	if bus.Signal(changes); matchOwner(bus, logind) == nil {
		h.system = changes
	}
	for _, kind := range kinds {
		var lock dbus.UnixFD
		if err = call(ctx, bus.Object(logind, logindPath), 0, logind+".Manager.Inhibit", kind, "Errand", reason(), "block").Store(&lock); err == nil {
			syscall.CloseOnExec(int(lock))
			context.AfterFunc(ctx, func() { _ = syscall.Close(int(lock)) })
			return nil
		} else if isAbsent(err) {
			return nil
		}
	}
	return err
}
