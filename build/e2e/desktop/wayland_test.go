//go:build linux && wayland

package desktop

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/desk"
	"errand/core/task"
)

// gestures are how a user does things on one compositor.
type gestures struct {
	clickTray, clickNotification, focusOther, closeFocused func()
	launcherToken                                          func() string
	trayGivesToken                                         bool
}

// raisesEveryWay leaves Errand's board open, behind another window.
func raisesEveryWay(t *testing.T, d *desk.Desk, app *desk.App, user gestures) {
	name := strings.ToLower(strings.TrimPrefix(t.Name(), "TestWayland"))
	workElsewhere := func() {
		user.focusOther()
		d.WaitFocus("other")
		d.Run("xdotool", "key", "x")
	}
	// Without a token the board comes to the front as a new window, which the compositor places anew.
	var board int64
	raised := func(byToken bool) {
		t.Helper()
		before := board
		if board = d.WaitFocus("errand"); byToken && board != before {
			t.Error("it was not the token that raised the board")
		}
	}
	app.Launch("--hidden")
	if tray := finding(t, app, "tray"); tray.Level != "ok" {
		t.Fatal(tray.Message)
	}
	d.OpenOtherWindow()
	workElsewhere()

	t.Log("the tray opens the board")
	user.clickTray()
	raised(false)
	page := app.Page()
	page.Find(desk.ID("welcome"))
	shoot(d, name+"-1-board")

	t.Log("a notification raises it, at its run")
	workElsewhere()
	app.Add(shell("night", "Night work", "echo all quiet"))
	d.WaitNotification("Night work: done")
	shoot(d, name+"-2-notification")
	user.clickNotification()
	raised(true)
	page.FindText(desk.ID("detail-title"), "Night work")
	shoot(d, name+"-3-run")

	t.Log("the keyboard reaches it")
	d.Run("xdotool", "key", "n")
	page.Find(desk.ID("save"))

	t.Log("the tray raises it")
	workElsewhere()
	user.clickTray()
	raised(user.trayGivesToken)

	t.Log("so does a terminal, and the page is as it was")
	workElsewhere()
	app.OK("open")
	raised(false)
	page.Find(desk.ID("save"))
	shoot(d, name+"-4-editor")

	t.Log("closing it frees the web view, and a launcher opens and raises it again")
	user.closeFocused()
	d.Wait("the web process to go", func() bool { return len(app.Children("WebKitWeb")) == 0 })
	for _, wasOpen := range []bool{false, true} {
		workElsewhere()
		again := app.Desktop(desk.WebDriver)
		again.Env = append(slices.Clone(again.Env), "XDG_ACTIVATION_TOKEN="+user.launcherToken())
		must(t, again.Run())
		raised(wasOpen)
	}
	workElsewhere()
}

// clickUntilRaised is for what is drawn some time after it was announced.
func clickUntilRaised(d *desk.Desk, x, y int) {
	d.Wait("a click to raise the board", func() bool {
		d.Click(x, y, 1)
		d.Run("sleep", "2")
		return slices.ContainsFunc(d.WaylandWindows(), func(w desk.WaylandWindow) bool { return w.AppID == "errand" && w.Focused })
	})
}

func TestWaylandSway(t *testing.T) {
	d, app := start(t, desk.Options{Wayland: desk.Sway})
	raisesEveryWay(t, d, app, gestures{
		clickTray:         func() { clickUntilRaised(d, 1425, 15) },
		clickNotification: func() { clickUntilRaised(d, 1300, 55) },
		focusOther:        func() { d.Ask(`[app_id="other"] focus`) },
		closeFocused:      func() { d.Ask("kill") },
		launcherToken: func() string {
			file := d.Dir + "/token"
			d.Ask("exec printenv XDG_ACTIVATION_TOKEN >" + file)
			var token []byte
			d.Wait("sway's token", func() bool {
				token, _ = os.ReadFile(file) // not there yet
				return len(token) > 0
			})
			must(t, os.Remove(file))
			return strings.TrimSpace(string(token))
		},
	})
}

func TestWaylandGNOME(t *testing.T) {
	d, app := start(t, desk.Options{Wayland: desk.GNOME})
	const icon = `Object.values(Main.panel.statusArea).find(item => item?._indicator?.id == "Errand")`
	click := func(actor, times string) {
		var at [2]int
		d.Wait("a place to click", func() bool {
			answer := d.Ask(`(a => a?.mapped && a.width > 0 && (c => [c.x | 0, c.y | 0])(a.get_transformed_extents().get_center()))(` + actor + `)`)
			return strings.HasPrefix(answer, "[") && json.Unmarshal([]byte(answer), &at) == nil && at[1] > 0
		})
		d.Run("xdotool", "mousemove", fmt.Sprint(at[0]), fmt.Sprint(at[1]), "sleep", "0.5", "click", "--repeat", times, "--delay", "60", "1")
	}
	raisesEveryWay(t, d, app, gestures{
		trayGivesToken:    true,
		clickTray:         func() { click(icon, "2") }, // a single one opens the menu
		clickNotification: func() { click("Main.messageTray._banner", "1") },
		focusOther: func() {
			d.Ask(`Main.activateWindow(global.display.list_all_windows().find(w => w.get_wm_class() == "other"))`)
		},
		closeFocused: func() { d.Ask("global.display.focus_window.delete(global.get_current_time())") },
		launcherToken: func() (token string) {
			answer := d.Ask(`global.create_app_launch_context(global.display.get_current_time_roundtrip(), -1).get_startup_notify_id(imports.gi.Shell.AppSystem.get_default().lookup_app("errand.desktop").app_info, [])`)
			must(t, json.Unmarshal([]byte(answer), &token))
			return token
		},
	})

	t.Log("a line of the menu raises it")
	app.Add(task.Patch{"name": "later", "title": "Later work", "command": []string{"true"}, "cron": "0 2 * * *"})
	click(icon, "1")
	line := icon + `.menu._getMenuItems().find(item => item.label?.text.includes("Later work"))`
	d.Wait("the task in the menu", func() bool { return d.Ask("!!"+line) == "true" })
	d.Run("sleep", "1") // the lines around it move too
	shoot(d, "gnome-5-menu")
	click(line, "1")
	d.WaitFocus("errand")
}
