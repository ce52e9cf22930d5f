//go:build linux

package board

import (
	"fmt"
	"slices"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
)

func (u *user) hasTasks(want ...string) {
	u.t.Helper()
	u.until(fmt.Sprint("only the tasks ", want), func() bool {
		var names []string
		for _, row := range rig.Do(u.app.App, ops.TaskRows, ops.TaskQuery{Order: "name"}).Rows {
			names = append(names, row.Name)
		}
		return slices.Equal(names, want)
	})
}

func deleteOnlyTheChosen(u *user) {
	add := func(name string) { u.app.Add(with(shellTask(name, "true"), "every", "1d")) }
	tick := func(name string) { u.press(desk.ID("task-"+name) + " .tick") }
	for _, name := range []string{"lower", "upper", "resumed", "paused"} {
		add(name)
	}
	u.app.OK("pause", "resumed")
	u.app.OK("pause", "paused")
	u.click("nav-tasks")
	u.fill("search", "")
	u.choose("filter", "paused")
	u.gone("task-upper")
	tick("resumed")
	tick("paused")
	u.sees("batch", "2 selected")
	u.app.OK("resume", "resumed")
	u.sees("batch", "1 selected")
	u.click("batch-delete")
	u.sees("to-delete", "paused")
	u.shoot("delete")
	u.click("confirm")
	u.hasTasks("lower", "resumed", "upper")

	u.choose("filter", "all")
	tick("resumed")
	add("arrived")
	u.sees("task-arrived")
	u.At(desk.ID("task-upper")).Script(nil, `arguments[0].dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: true }))`)
	u.sees("batch", "2 selected")
	u.click("batch-delete")
	u.sees("to-delete", "resumed", "upper")
	// While the question is open, a name passes to a task that the user has not seen.
	u.app.OK("rm", "upper")
	add("upper")
	u.click("confirm")
	u.hasTasks("arrived", "lower", "upper")
	u.sees("toast", "1 of 2 refused")
	u.press(desk.ID("toast") + " button")
}

func keepDraftWithItsTask(u *user) {
	u.app.Add(with(shellTask("reused", "echo first"), "every", "1d"))
	u.open("reused")
	u.click("action-edit")
	u.fill("field-command", "echo draft")
	u.Keys(desk.Escape)
	u.app.OK("rm", "reused")
	u.app.Add(with(shellTask("reused", "echo second"), "every", "1d"))
	u.open("reused")
	u.click("action-edit")
	u.holds("field-command", "echo second")

	u.click("discard", "new-task")
	u.Keys("Half a thought")
	u.click("kind-command", "dialog-close", "new-task", "kind-agent")
	u.holds("field-prompt", "Half a thought")
}

func previewTimes(u *user) {
	u.app.Set("defaults.timezone", "Asia/Tokyo")
	defer u.app.Set("defaults.timezone", nil)
	u.click("new-task", "when-at")
	u.fill("field-at", "2020-02-03 04:05")
	u.sees("preview", "Asia/Tokyo", "Feb 3, 2020", "04:05", "will run at once")
	u.click("when-cron", "suggested-0 10 1 * *")
	u.fill("field-cron", "0 10 1 6 *")
	u.sees("preview", fmt.Sprint("Jun 1, ", time.Now().Year()+3))
	u.shoot("preview")
	u.click("discard")

	u.app.Add(with(shellTask("soon", "true"), "every", "1d"))
	u.open("soon")
	u.click("more", "action-set-next")
	u.enter("next-time", "2020-02-03 04:05")
	u.sees("question", "That time has passed")
}
