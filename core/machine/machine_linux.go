package machine

import (
	"context"
	"errors"
	"os"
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
)

// watchPower listens to UPower and logind.
func watchPower(ctx context.Context, tell func(power.Supply), woke func()) error {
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
	tell(readSupply(ctx, bus))
	for signal := range signals {
		switch signal.Name {
		case logind + ".Manager.PrepareForSleep":
			if len(signal.Body) == 1 && signal.Body[0] == false {
				woke()
			}
		case ownerChanged:
			if len(signal.Body) == 3 && signal.Body[2] != "" { // asking one that has been stopped would start it again
				tell(readSupply(ctx, bus))
			}
		case properties + ".PropertiesChanged":
			if concernsSupply(signal) {
				tell(readSupply(ctx, bus))
			}
		}
	}
	return dbus.ErrClosed
}

// concernsSupply is false for most of what a battery reports, such as its rate and its time left.
func concernsSupply(signal *dbus.Signal) bool {
	var changed map[string]dbus.Variant
	if dbus.Store(signal.Body, new(string), &changed, new([]string)) != nil {
		return false
	}
	return changed["OnBattery"].Value() != nil || changed["Percentage"].Value() != nil || changed["IsPresent"].Value() != nil
}

// readSupply finds no battery where there is no UPower.
func readSupply(ctx context.Context, bus *dbus.Conn) power.Supply {
	onBattery, _ := property[bool](ctx, bus.Object(upower, upowerPath), 0, upower, "OnBattery")
	present, _ := property[bool](ctx, bus.Object(upower, batteriesPath), 0, upower+".Device", "IsPresent")
	charge := 0
	if percent, err := property[float64](ctx, bus.Object(upower, batteriesPath), 0, upower+".Device", "Percentage"); present && err == nil {
		charge = max(int(percent), 1)
	}
	return power.SupplyOf(present, onBattery, charge)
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

func property[T any](ctx context.Context, object dbus.BusObject, flags dbus.Flags, face, name string) (value T, err error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	err = object.CallWithContext(ctx, properties+".Get", flags, face, name).Store(&value)
	return value, err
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
