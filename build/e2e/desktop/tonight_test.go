//go:build linux

package desktop

import (
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/power"
	"errand/core/store"
	"errand/core/task"
)

func TestTodayAndTheTraySayWhetherTonightsWorkWillRun(t *testing.T) {
	d, app := start(t, desk.Options{})
	laptop := app.OnLaptop()
	db, err := store.Open(app.Home)
	must(t, err)
	woke := task.At(time.Now().Add(-time.Hour))
	must(t, db.Update(func(tx *store.Tx) error {
		tx.Save("sleep", power.Losses{{From: woke.Add(-330 * time.Minute), To: woke, Cause: "unplugged"}})
		return nil
	}))
	must(t, db.Close())
	app.Launch()
	app.Add(task.Patch{"name": "nightly", "title": "Fix flaky tests", "prompt": "work", "every": "8h"})
	page := app.Page()
	shows := func(name string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			app.WaitMenu(part)
			page.FindText(".tonight", part)
		}
		shoot(d, "today-"+name)
		shootMenu(d, "menu-"+name)
	}
	shows("will-run", "Work lost 5 h 30 min to sleep", "Planned work will run if the lid stays open.")
	rig.Until(t, "logind's lock", func() bool { return laptop.Locks() != "" })

	laptop.Power(true, 60)
	app.Set("keep-awake", false)
	shows("at-risk", "Planned work may not run.", "On battery", "Plug it in.", "The machine may sleep, as keep-awake is off.")
	app.Set("language", "zh-CN")
	shows("chinese", "计划中的工作可能无法运行。", "请接上电源。")

	page.Find(desk.ID("obstacle-keep-awake-off") + " " + desk.ID("mend")).Click()
	laptop.Power(false, 60)
	page.Find(`[data-verdict="will-run"]`)
	mustContain(t, app.OK("digest"), "耽误了 5 小时 30 分钟")
}
