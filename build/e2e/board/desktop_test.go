//go:build linux

package board

import (
	"fmt"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
)

// pickProject uses the desktop's own picker and clipboard, with the mouse and keys of the X server.
func pickProject(u *user) {
	folder := repository(u.app.App, "picked/my 项目", "package.json", `{"scripts": {"test": "true"}}`)
	u.app.Write("picked/my 项目/package-lock.json", "{}")
	u.click("nav-settings", "settings-api", "copy-address", "new-task")
	address := fmt.Sprint("http://127.0.0.1:", rig.Do(u.app.App, ops.AppStatus, ops.None{}).Port)
	u.copied(address)
	u.desktop.Run("xdotool", "key", "ctrl+v")
	u.holds("field-prompt", address)

	u.fill("field-workdir", folder+"/.") // where the picker starts
	u.click("field-workdir-pick")
	u.until("the picker", func() bool { return len(u.desktop.Windows(u.app.PID())) == 2 })
	u.until("Open to be pressed", func() bool {
		u.desktop.Run("xdotool", "key", "alt+o", "sleep", "0.2") // lost until the picker has read its folder
		return len(u.desktop.Windows(u.app.PID())) == 1
	})
	u.holds("field-workdir", folder)

	u.app.Set("dispatch", false)
	u.sees("offer-check", "npm test")
	u.gone("offer-setup")
	u.click("offer-check", "field-worktree", "offer-setup", "save")
	u.sees("detail")
	if made := rig.Do(u.app.App, ops.TaskList, ops.TaskQuery{}).Tasks[0]; made.Check != "npm test" || made.Setup != "npm ci" {
		u.t.Errorf("%+v", made.Spec)
	}
}

// useTrayMenu goes through the menu that the panel draws.
func useTrayMenu(u *user) {
	u.app.Add(shellTask("from-the-tray", "exit 1"))
	u.app.WaitMenu("from-the-tray · failed")
	u.until("the failure to be chosen", func() bool {
		u.desktop.ClickTray(3)
		u.desktop.Run("xdotool", "sleep", "0.3", "key", "Down", "Down", "Return", "sleep", "0.2") // the keys are lost until the menu is up
		return u.Count(desk.ID("detail")) > 0
	})
	u.sees("detail-title", "from-the-tray")
}
