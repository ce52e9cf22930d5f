//go:build linux

// Package desk is a throw-away Linux desktop for tests: an X server, a private session bus, a
// window manager, a panel and a notification service, with the desktop program on it.
//
//	d := desk.Start(t, desk.Options{})
//	app := d.NewApp()
//	app.Launch()
//	page := app.Page() // the real WebKit window, under WebDriver
//	page.Find(desk.ID("new-task")).Click()
//
// Every wait has a generous limit and fails the test. All is stopped when the test ends.
package desk

import (
	"bufio"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"errand/build/e2e/rig"
)

//go:embed config
var config embed.FS

// Options leave parts of the desktop out. The X server and window manager are always there.
type Options struct {
	NoBus           bool // and so neither of the others
	NoPanel         bool
	NoNotifications bool
	Wayland         Compositor // takes the place of the panel and the notification service
}

// Desk is a running desktop.
type Desk struct {
	// Env is a user's whole environment on this desktop, with a fresh HOME.
	Env []string
	// Dir holds that HOME, and the logs.
	Dir string
	// Display, Panel and Notifier are those programs, while they run.
	Display, Panel, Notifier *Process

	t          testing.TB
	bus        *dbus.Conn
	compositor Compositor

	mu            sync.Mutex
	notifications []Notification
	asked         int
}

// Start brings a desktop up. Its screen is 1440 by 960, with a panel along the top.
func Start(t testing.TB, o Options) *Desk {
	t.Helper()
	dir, err := os.MkdirTemp("", "desk") // short, for the sake of socket names
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	d := &Desk{t: t, Dir: dir, compositor: o.Wayland}
	settings, err := fs.Sub(config, "config")
	check(t, err)
	check(t, os.CopyFS(filepath.Join(dir, "home", ".config"), settings))
	check(t, os.Mkdir(filepath.Join(dir, "run"), 0o700))
	d.Env = []string{
		"HOME=" + dir + "/home", "XDG_RUNTIME_DIR=" + dir + "/run", "PATH=/usr/bin:/bin", "SHELL=/bin/sh",
		"LANG=C.UTF-8", "XDG_CURRENT_DESKTOP=XFCE", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory",
	}

	var number string
	d.Display, number = d.serve("Xvfb", "-displayfd", "1", "-screen", "0", "1440x960x24", "-nolisten", "tcp", "-noreset",
		"-r") // no auto-repeat, which doubles a key whose release comes late
	d.Env = append(d.Env, "DISPLAY=:"+number)
	d.Spawn("openbox", "--sm-disable")
	if o.Wayland != "" {
		d.startBus()
	} else if !o.NoBus {
		d.startBus()
		if !o.NoNotifications {
			d.StartNotifier()
		}
		if !o.NoPanel {
			d.StartPanel()
		}
	}
	d.Wait("the window manager", func() bool { return d.Command("wmctrl", "-m").Run() == nil })
	if o.Wayland != "" {
		d.startCompositor()
	}
	return d
}

func (d *Desk) startBus() {
	_, address := d.serve("dbus-daemon", "--nofork", "--print-address", "--address=unix:path="+d.Dir+"/run/session",
		"--config-file="+d.Dir+"/home/.config/dbus/session.conf")
	d.Env = append(d.Env, "DBUS_SESSION_BUS_ADDRESS="+address)
	var err error
	d.bus, err = dbus.Connect(address)
	check(d.t, err)
	d.t.Cleanup(func() { d.bus.Close() })
	d.recordNotifications(address)
}

// StartPanel starts the panel, late or again.
func (d *Desk) StartPanel() {
	d.t.Helper()
	if !d.owned("org.xfce.Xfconf") {
		found, _ := filepath.Glob("/usr/lib/*/xfce4/xfconf/xfconfd")
		if len(found) == 0 {
			d.t.Fatal("xfconfd is not installed; build/test installs it")
		}
		d.Spawn(found[0])
		d.Wait("the panel's settings", func() bool { return d.owned("org.xfce.Xfconf") })
	}
	d.Panel = d.Spawn("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
	d.Wait("the panel", func() bool { return d.owned(panelName) })
}

// StopPanel ends the panel as a crash would.
func (d *Desk) StopPanel() {
	d.t.Helper()
	d.Panel.Kill()
	d.Wait("the panel to go", func() bool { return !d.owned(panelName) && !d.owned("org.xfce.Panel") })
}

// StartNotifier starts the notification service.
func (d *Desk) StartNotifier() {
	d.t.Helper()
	d.Notifier = d.Spawn("dunst")
	d.Wait("the notification service", func() bool { return d.owned(notifierName) })
}

func (d *Desk) owned(name string) (owned bool) {
	d.t.Helper()
	check(d.t, d.bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, name).Store(&owned))
	return owned
}

// Command prepares a program to run on this desktop.
func (d *Desk) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = d.Env, d.Dir
	return cmd
}

// Run runs a program on this desktop, such as xdotool, and gives its output.
func (d *Desk) Run(name string, args ...string) string {
	d.t.Helper()
	out, err := d.Command(name, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Click clicks a mouse button (1 is the left) at a point of the screen.
func (d *Desk) Click(x, y, button int) {
	d.t.Helper()
	d.Run("xdotool", "mousemove", fmt.Sprint(x), fmt.Sprint(y), "click", fmt.Sprint(button))
}

// Screenshot saves the whole screen as a PNG file.
func (d *Desk) Screenshot(file string) {
	d.t.Helper()
	file, err := filepath.Abs(file)
	check(d.t, err)
	d.Run("import", "-silent", "-window", "root", file)
}

// Clipboard gives the text that was last copied.
func (d *Desk) Clipboard() string {
	text, _ := d.Command("xclip", "-out", "-selection", "clipboard").Output() // fails when it is empty
	return string(text)
}

// Wait waits until a condition holds.
func (d *Desk) Wait(what string, holds func() bool) {
	d.t.Helper()
	wait(d.t, func() string { return what }, holds)
}

// wait rests longer than rig.Until, because many of its conditions start a program.
func wait(t testing.TB, what func() string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(began)/10, 250*time.Millisecond)) {
		if time.Since(began) > rig.Patience {
			t.Fatalf("gave up waiting for %s", what())
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A Process is a program on the desktop, in a process group of its own.
type Process struct {
	PID int

	t     testing.TB
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// Spawn starts a program that runs until the test ends.
func (d *Desk) Spawn(name string, args ...string) *Process {
	d.t.Helper()
	return d.SpawnCommand(d.Command(name, args...))
}

// SpawnCommand is Spawn for a command that needs more than arguments.
func (d *Desk) SpawnCommand(cmd *exec.Cmd) *Process {
	d.t.Helper()
	log, err := os.CreateTemp(d.Dir, filepath.Base(cmd.Path)+"-*.log")
	check(d.t, err)
	defer log.Close()
	if cmd.Stderr = log; cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := cmd.Start(); err != nil {
		d.t.Fatalf("%v (build/test installs what the tests need)", err)
	}
	p := &Process{PID: cmd.Process.Pid, t: d.t, cmd: cmd, log: log.Name(), ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Wait gives the exit code
		close(p.ended)
	}()
	d.t.Cleanup(func() {
		// Politely first, so that the X server takes its socket away.
		p.Signal(syscall.SIGTERM)
		p.Signal(syscall.SIGCONT)
		select {
		case <-p.ended:
		case <-time.After(5 * time.Second):
		}
		p.Kill()
	})
	return p
}

// serve starts a server that prints its address when it is ready.
func (d *Desk) serve(name string, args ...string) (*Process, string) {
	d.t.Helper()
	reader, writer, err := os.Pipe()
	check(d.t, err)
	d.t.Cleanup(func() { reader.Close() })
	cmd := d.Command(name, args...)
	cmd.Stdout = writer
	p := d.SpawnCommand(cmd)
	writer.Close()
	line, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		d.t.Fatalf("%s did not start:\n%s", name, p.Output())
	}
	return p, strings.TrimSpace(line)
}

// Signal signals the program, unless it has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Kill ends the program and its helpers at once.
func (p *Process) Kill() {
	if p.Running() {
		_ = syscall.Kill(-p.PID, syscall.SIGKILL) // it may just have ended
	}
	<-p.ended
}

// Running is true until the program has ended.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Wait waits for the program to end by itself, and gives its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	wait(p.t, func() string { return p.cmd.Path + " to end; it printed:\n" + p.Output() }, func() bool { return !p.Running() })
	return p.cmd.ProcessState.ExitCode()
}

// Output is what the program has printed so far.
func (p *Process) Output() string {
	p.t.Helper()
	text, err := os.ReadFile(p.log)
	check(p.t, err)
	return string(text)
}
