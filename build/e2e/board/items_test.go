//go:build linux

package board

import (
	"errand/build/e2e/rig"
	"errand/core/task"
)

func workThroughItems(u *user) {
	u.app.Write("items/list", `[{"number":1,"title":"<b>Door</b>"},{"number":2,"title":"Window"}]`)
	u.app.Add(with(shellTask("items", "! grep Window || test -e mended"), "every", "1d", "workdir", u.app.User+"/items"))
	u.open("items")
	u.click("action-edit", "fold-items")
	u.fill("field-each", "cat list")
	u.click("try-each")
	u.sees("poll-preview", "would start 2 runs", "<b>Door</b> (#1)")
	u.click("save")
	u.gone("editor")

	u.click("action-run")
	u.sees("poll", "Queued 2 new items")
	u.app.WaitFor("items", task.Failed, task.ReasonExit)
	u.sees("item", "Window (#2)")
	u.app.Write("items/mended", "")
	u.click("fix")
	rig.Until(u.t, "the item to be done", func() bool {
		runs := u.app.Runs("items")
		return len(runs) == 3 && u.app.Task("items").LastRun.State == task.Done && u.app.Task("items").LastRun.Item == "Window (#2)"
	})

	u.click("more", "action-input")
	u.fill("run-input", "Gate")
	u.click("confirm")
	u.sees("item", "Gate")
}
