//go:build linux

package desk

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/build/e2e/rig"
)

// A Compositor is a Wayland desktop with its panel and notifications. It fills the X server's
// screen, so that the mouse, the keyboard and screenshots work as they do there. Programs are not told of X.
type Compositor string

// They come from the root that "build/test wayland" makes.
const (
	Sway  Compositor = "sway"
	GNOME Compositor = "GNOME" // with the AppIndicator extension, as on Ubuntu
)

func (d *Desk) borrowed(args ...string) []string {
	return slices.Concat([]string{"ERRAND_NEWER_ROOT=" + os.Getenv("ERRAND_NEWER_ROOT"), filepath.Join(rig.Root(), "build/packaging/newer-root"), "run"}, args)
}

func (d *Desk) startCompositor() {
	d.t.Helper()
	d.Env = append(d.Env, "XDG_CURRENT_DESKTOP="+string(d.compositor), "XDG_SESSION_TYPE=wayland")
	entry, err := os.ReadFile(filepath.Join(rig.Root(), "build/packaging/errand.desktop"))
	check(d.t, err)
	entries := d.Dir + "/home/.local/share/applications"
	check(d.t, os.MkdirAll(entries, 0o700))
	// An entry counts only if its program is there, where the compositor runs.
	check(d.t, os.WriteFile(entries+"/errand.desktop", []byte(strings.Replace(string(entry), "Exec=errand-desktop", "Exec=true", 1)), 0o600))
	if d.compositor == Sway {
		d.Spawn("env", d.borrowed("env", "WLR_BACKENDS=x11", "WLR_RENDERER=pixman", "SWAYSOCK="+d.Dir+"/run/sway", "sway")...)
	} else {
		_, system := d.serve("dbus-daemon", "--nofork", "--print-address", "--address=unix:path="+d.Dir+"/run/system",
			"--config-file="+d.Dir+"/home/.config/dbus/session.conf")
		d.Spawn("env", d.borrowed("env", "DBUS_SYSTEM_BUS_ADDRESS="+system, "GSETTINGS_BACKEND=keyfile", "MUTTER_DEBUG_DUMMY_MODE_SPECS=1440x960",
			"gnome-shell", "--nested", "--wayland", "--no-x11", "--unsafe-mode", "--wayland-display=wayland-1")...)
		d.Wait("GNOME", func() bool { return d.owned("org.gnome.Shell") })
		d.Spawn("env", d.borrowed("gjs", "-m", "/usr/share/gnome-shell/org.gnome.Shell.Notifications")...)
	}
	d.Env = append(d.Env, "WAYLAND_DISPLAY=wayland-1")
	var window string
	d.Wait("the compositor's window", func() bool {
		list, _ := d.Command("wmctrl", "-l").Output() // fails while there is none
		window, _, _ = strings.Cut(string(list), " ")
		return window != ""
	})
	d.Run("wmctrl", "-i", "-r", window, "-b", "add,fullscreen")
	d.Wait("the panel and the notification service", func() bool { return d.owned(panelName) && d.owned(notifierName) })
	if d.compositor == GNOME { // it starts in the overview, and with a warning about root
		d.Wait("GNOME to start", func() bool { return d.Ask("Main.layoutManager._startingUp") == "false" })
		d.Ask("Main.overview.hide(); Main.messageTray.getSources().forEach(source => source.destroy())")
	}
}

// OpenOtherWindow starts a program with an empty window, whose application is "other".
func (d *Desk) OpenOtherWindow() {
	d.t.Helper()
	d.Spawn("env", d.borrowed("env", "GSK_RENDERER=cairo", "GTK_A11Y=none", "gjs", "-c", `imports.gi.versions.Gtk = "4.0"; const { GLib, Gtk } = imports.gi;
		GLib.set_prgname("other"); Gtk.init(); new Gtk.Window({ default_width: 900, default_height: 700 }).present(); new GLib.MainLoop(null, false).run()`)...)
	d.Wait("the other window", func() bool {
		return slices.ContainsFunc(d.WaylandWindows(), func(w WaylandWindow) bool { return w.AppID == "other" })
	})
}

// Ask has the compositor do something, and gives its answer as JSON: a command for sway, JavaScript for GNOME.
func (d *Desk) Ask(request ...string) (answer string) {
	d.t.Helper()
	if d.compositor == Sway {
		return d.Run("env", d.borrowed(append([]string{"swaymsg", "--raw", "--socket", d.Dir + "/run/sway"}, request...)...)...)
	}
	var worked bool
	check(d.t, d.bus.Object("org.gnome.Shell", "/org/gnome/Shell").Call("org.gnome.Shell.Eval", 0, strings.Join(request, " ")).Store(&worked, &answer))
	if !worked {
		d.t.Fatalf("%s: %s", request, answer)
	}
	return answer
}

// WaylandWindow is a window as its compositor sees it.
type WaylandWindow struct {
	ID      int64
	AppID   string `json:"app_id"`
	Focused bool
	Nodes   []WaylandWindow
	Floats  []WaylandWindow `json:"floating_nodes"`
}

// WaylandWindows lists all that are open.
func (d *Desk) WaylandWindows() (windows []WaylandWindow) {
	d.t.Helper()
	request := []string{"--type", "get_tree"}
	if d.compositor == GNOME {
		request = []string{`({nodes: global.display.list_all_windows().map(w => ({id: w.get_id(), app_id: w.get_wm_class(), focused: w.has_focus()}))})`}
	}
	rest := make([]WaylandWindow, 1)
	check(d.t, json.Unmarshal([]byte(d.Ask(request...)), &rest[0]))
	for ; len(rest) > 0; rest = slices.Concat(rest[1:], rest[0].Nodes, rest[0].Floats) {
		if rest[0].AppID != "" {
			windows = append(windows, rest[0])
		}
	}
	return windows
}

// WaitFocus waits until a window of that application has the keyboard, and gives its id.
func (d *Desk) WaitFocus(appID string) (id int64) {
	d.t.Helper()
	wait(d.t, func() string { return fmt.Sprintf("the focus to go to %q among %+v", appID, d.WaylandWindows()) }, func() bool {
		return slices.ContainsFunc(d.WaylandWindows(), func(w WaylandWindow) bool {
			id = w.ID
			return w.AppID == appID && w.Focused
		})
	})
	return id
}
