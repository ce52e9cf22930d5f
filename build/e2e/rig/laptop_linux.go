package rig

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"
)

const (
	logind  = "org.freedesktop.login1"
	upower  = "org.freedesktop.UPower"
	network = "org.freedesktop.NetworkManager"
	mock    = "org.freedesktop.DBus.Mock"
)

// Bus is a message bus of the test's own.
type Bus struct {
	*dbus.Conn
	Address string
	t       testing.TB
}

// NewBus starts one with nothing on it.
func NewBus(t testing.TB) *Bus {
	t.Helper()
	b := &Bus{t: t}
	config := filepath.Join(t.TempDir(), "bus.conf")
	b.must(os.WriteFile(config, []byte(`<busconfig><listen>unix:tmpdir=/tmp</listen>
		<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	daemon := exec.Command("dbus-daemon", "--nofork", "--print-address", "--config-file", config)
	out, err := daemon.StdoutPipe()
	b.must(err)
	b.start(daemon)
	line, err := bufio.NewReader(out).ReadString('\n')
	b.must(err)
	b.Address = strings.TrimSpace(line)
	b.Conn, err = dbus.Connect(b.Address)
	b.must(err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func (b *Bus) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Bus) start(cmd *exec.Cmd) {
	b.must(cmd.Start())
	b.t.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
}

// Has is true while a name has an owner.
func (b *Bus) Has(name string) (has bool) {
	b.must(b.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&has))
	return has
}

// Service is the object that has the path of its name.
func (b *Bus) Service(name string) dbus.BusObject { return b.Object(name, PathOf(name)) }

// PathOf gives /org/x for org.x.
func PathOf(name string) dbus.ObjectPath {
	return dbus.ObjectPath("/" + strings.ReplaceAll(name, ".", "/"))
}

// Laptop is python3-dbusmock's logind, UPower and NetworkManager on a bus that stands for the system's.
type Laptop struct {
	*Bus
	running map[string]*exec.Cmd // by template
}

// OnLaptop puts the app on one that is plugged in and online. Call it before the app starts.
func (a *App) OnLaptop() Laptop {
	a.T.Helper()
	l := Laptop{NewBus(a.T), map[string]*exec.Cmd{}}
	l.Run("logind", "upower", "networkmanager")
	l.Power(false, 100)
	a.Env = append(a.Env, "DBUS_SYSTEM_BUS_ADDRESS="+l.Address)
	return l
}

var services = map[string]string{"logind": logind, "upower": upower, "networkmanager": network}

// Run starts services afresh, by the names of their templates.
func (l Laptop) Run(templates ...string) {
	for _, template := range templates {
		cmd := exec.Command("/usr/bin/python3", "-m", "dbusmock", "--system", "--template", template, "--logfile", os.DevNull)
		cmd.Env, cmd.Stderr = []string{"DBUS_SYSTEM_BUS_ADDRESS=" + l.Address}, os.Stderr
		l.start(cmd)
		l.running[template] = cmd
	}
	for _, template := range templates {
		Until(l.t, "python3-dbusmock's "+template, func() bool { return l.Has(services[template]) })
	}
}

// End kills a service.
func (l Laptop) End(template string) {
	l.must(l.running[template].Process.Kill())
	Until(l.t, template+" to end", func() bool { return !l.Has(services[template]) })
}

// Power unplugs the laptop or plugs it in, at some charge.
func (l Laptop) Power(onBattery bool, percent float64) {
	battery := map[string]dbus.Variant{"IsPresent": dbus.MakeVariant(true), "Percentage": dbus.MakeVariant(percent)}
	l.must(l.Service(upower).Call(mock+".SetDeviceProperties", 0, PathOf(upower)+"/devices/DisplayDevice", battery).Err)
	l.must(l.Service(upower).SetProperty(upower+".OnBattery", dbus.MakeVariant(onBattery)))
}

// Connect gives the laptop its network, or leaves it searching for one.
func (l Laptop) Connect(online bool) {
	const connecting, connected = uint32(40), uint32(70)
	l.must(l.Service(network).SetProperty(network+".State", dbus.MakeVariant(map[bool]uint32{false: connecting, true: connected}[online])))
}

// Wake has logind say that the laptop has slept and is back.
func (l Laptop) Wake() {
	for _, asleep := range []bool{true, false} {
		l.must(l.Service(logind).Call(mock+".EmitSignal", 0, logind+".Manager", "PrepareForSleep", "b", []dbus.Variant{dbus.MakeVariant(asleep)}).Err)
	}
}

// Locks lists logind's inhibitors, each as its kind, owner and mode.
func (l Laptop) Locks() string {
	var locks []struct {
		What, Who, Why, Mode string
		UID, PID             uint32
	}
	l.must(l.Service(logind).Call(logind+".Manager.ListInhibitors", 0).Store(&locks))
	var all []string
	for _, lock := range locks {
		all = append(all, lock.What, lock.Who, lock.Mode)
	}
	return strings.Join(all, " ")
}
