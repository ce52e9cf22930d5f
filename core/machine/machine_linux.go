package machine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"errand/core/power"
)

const (
	logind         = "org.freedesktop.login1"
	logindPath     = "/org/freedesktop/login1"
	upower         = "org.freedesktop.UPower"
	upowerPath     = "/org/freedesktop/UPower"
	batteriesPath  = upowerPath + "/devices/DisplayDevice" // all of them as one
	networkManager = "org.freedesktop.NetworkManager"
	properties     = "org.freedesktop.DBus.Properties"
	ownerChanged   = "org.freedesktop.DBus.NameOwnerChanged"

	callPatience = 10 * time.Second
	kernelLook   = 30 * time.Second
)

// watchPower listens to UPower and logind. Without a bus it looks at what the kernel says.
func watchPower(ctx context.Context, tell func(power.Supply), woke func()) error {
	if err := listen(ctx, tell, woke); ctx.Err() == nil {
		slog.Debug("the system bus is not listened to", "cause", err)
	}
	for ctx.Err() == nil {
		select {
		case <-askKernel(tell):
		case <-ctx.Done():
		}
	}
	return nil
}

// askKernel gives when to ask again, or nil on a machine without a battery.
func askKernel(tell func(power.Supply)) <-chan time.Time {
	supply := kernelSupply(os.DirFS(filepath.Join(cmp.Or(os.Getenv("SYSFS_PATH"), "/sys"), "class/power_supply")))
	if tell(supply); !supply.HasBattery {
		return nil
	}
	return time.After(kernelLook)
}

// listen returns when the connection ends. While UPower does not answer, the kernel is asked in its place.
func listen(ctx context.Context, tell func(power.Supply), woke func()) error {
	bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx))
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	signals := make(chan *dbus.Signal, 16)
	bus.Signal(signals)
	match := func(sender string, path dbus.ObjectPath, member string) error {
		return bus.AddMatchSignal(dbus.WithMatchSender(sender), dbus.WithMatchObjectPath(path), dbus.WithMatchMember(member))
	}
	if err := errors.Join(match(upower, upowerPath, "PropertiesChanged"), match(upower, batteriesPath, "PropertiesChanged"),
		match(logind, logindPath, "PrepareForSleep"), matchOwner(bus, upower)); err != nil {
		return err
	}
	var again <-chan time.Time
	ask := func(flags dbus.Flags) {
		if supply, err := readSupply(ctx, bus, flags); err == nil {
			again = nil
			tell(supply)
		} else if ctx.Err() == nil {
			again = askKernel(tell)
		}
	}
	for ask(0); ; { // only this once is UPower started: later, someone has stopped it
		select {
		case <-again:
		case signal, open := <-signals:
			switch {
			case !open:
				return dbus.ErrClosed
			case signal.Name == logind+".Manager.PrepareForSleep" && len(signal.Body) == 1 && signal.Body[0] == false:
				woke()
			case signal.Name != ownerChanged && !concernsSupply(signal):
				continue
			}
		}
		ask(dbus.FlagNoAutoStart)
	}
}

// concernsSupply is false for most of what a battery reports, such as its rate and its time left.
func concernsSupply(signal *dbus.Signal) bool {
	var changed map[string]dbus.Variant
	if dbus.Store(signal.Body, new(string), &changed, new([]string)) != nil {
		return false
	}
	return changed["OnBattery"].Value() != nil || changed["Percentage"].Value() != nil || changed["IsPresent"].Value() != nil
}

// readSupply asks UPower, which leaves out the batteries of mice and the like.
func readSupply(ctx context.Context, bus *dbus.Conn, flags dbus.Flags) (power.Supply, error) {
	const ups = 3
	onBattery, err := property[bool](ctx, bus.Object(upower, upowerPath), flags, upower, "OnBattery")
	if err != nil {
		return power.Supply{}, err
	}
	var all map[string]dbus.Variant
	err = call(ctx, bus.Object(upower, batteriesPath), flags, properties+".GetAll", upower+".Device").Store(&all)
	present, charge := all["IsPresent"].Value() == true, 0
	if percent, known := all["Percentage"].Value().(float64); present && known {
		charge = max(int(percent), 1)
	}
	return power.SupplyOf(present && all["Type"].Value() != uint32(ups), onBattery, charge), err
}

// online asks NetworkManager, which knows when addresses and name servers are in place. Without it the routes tell.
func online(ctx context.Context) bool {
	if bus, err := dbus.ConnectSystemBus(dbus.WithContext(ctx)); err == nil {
		defer func() { _ = bus.Close() }()
		const connectedSite = 60 // it has a default route; the next is for when its own probe has got through
		manager := bus.Object(networkManager, "/org/freedesktop/NetworkManager")
		if state, err := property[uint32](ctx, manager, dbus.FlagNoAutoStart, networkManager, "State"); err == nil {
			return state >= connectedSite
		}
	}
	v4, _ := os.ReadFile("/proc/net/route")
	v6, _ := os.ReadFile("/proc/net/ipv6_route")
	return hasDefaultRoute(string(v4), string(v6))
}

func call(ctx context.Context, object dbus.BusObject, flags dbus.Flags, method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	return object.CallWithContext(ctx, method, flags, args...)
}

func property[T any](ctx context.Context, object dbus.BusObject, flags dbus.Flags, face, name string) (value T, err error) {
	err = call(ctx, object, flags, properties+".Get", face, name).Store(&value)
	return value, err
}

// hasCome is true of the signal that a name has a new owner.
func hasCome(signal *dbus.Signal) bool {
	return signal.Name == ownerChanged && len(signal.Body) == 3 && signal.Body[2] != ""
}

func matchOwner(bus *dbus.Conn, name string) error {
	return bus.AddMatchSignal(dbus.WithMatchSender("org.freedesktop.DBus"), dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, name))
}

// isAbsent is true of the answer that a service is not there and cannot be started, as in a container.
func isAbsent(err error) bool {
	answer, _ := errors.AsType[dbus.Error](err)
	name := strings.TrimPrefix(answer.Name, "org.freedesktop.DBus.Error.")
	return name == "ServiceUnknown" || name == "NameHasNoOwner" || strings.HasPrefix(name, "Spawn.") || strings.HasPrefix(name, "org.freedesktop.systemd1.")
}
