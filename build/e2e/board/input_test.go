//go:build linux

package board

import (
	"maps"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// holds waits until a field has exactly this text.
func (u *user) holds(id, text string) {
	u.t.Helper()
	u.Until("document.querySelector(arguments[0])?.value === arguments[1]", desk.ID(id), text)
}

func keepDraftBesideCopy(u *user) {
	u.app.Add(with(shellTask("original", "true"), "every", "1d"))
	u.click("new-task")
	u.Keys("Half a thought" + desk.Escape)
	u.open("original")
	u.click("more", "action-duplicate", "save")
	u.sees("detail-title", "original (copy)")
	u.click("new-task", "templates", "template-fix-tests", "discard", "new-task")
	u.holds("field-prompt", "Half a thought")
}

func resumeEdit(u *user) {
	env := map[string]string{"KEY": "first\nsecond==\n", "LITERAL": `"a\nb"`}
	u.app.Add(with(shellTask("later", "echo old"), "every", "1d", "env", env))
	u.open("later")
	u.click("action-edit", "fold-results")
	u.At(desk.ID("field-env")).Type(desk.Enter + "MORE=1")
	u.Keys(desk.Escape)
	rig.Do(u.app.App, ops.TaskUpdate, ops.TaskChange{Name: "later", Task: task.Patch{"command": "echo new", "cron": "0 5 * * *"}})
	u.click("action-edit")
	u.holds("field-command", "echo new")
	u.holds("field-cron", "0 5 * * *")
	u.click("save")
	u.gone("editor")
	env["MORE"] = "1"
	if got := u.app.Task("later"); !maps.Equal(got.Env, env) || got.CommandLine != "echo new" {
		u.t.Errorf("the task is %+v, want the variables %q", got.Spec, env)
	}
}

func editInZone(u *user) {
	u.app.Set("defaults.timezone", "Asia/Tokyo")
	defer u.app.Set("defaults.timezone", nil)
	due := func(want time.Time) {
		u.t.Helper()
		if got := u.app.Task("zoned").NextRunAt.Std(); !got.Equal(want) {
			u.t.Errorf("the task is due at %v, want %v", got, want)
		}
	}
	at := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	u.app.Add(with(shellTask("zoned", "true"), "at", at.Format(time.RFC3339)))
	u.open("zoned")
	u.click("action-edit")
	u.holds("field-at", "2099-01-01 09:00")
	u.click("fold-flow")
	u.fill("field-timezone", "Asia/Shanghai")
	u.click("save")
	u.gone("editor")
	due(at.Add(time.Hour))

	u.sees("plan", "01:00")
	u.click("more", "action-set-next", "confirm")
	u.gone("question")
	due(at.Add(time.Hour))
}

func keepReplies(u *user) {
	names := []string{"one", "two"}
	for _, name := range names {
		u.app.Add(agentTask(u.app.App, name, name, "say Finished.\\nSTATUS: done\n"))
		u.app.Wait(name)
		u.open(name)
		u.click("reply")
		u.Keys("To " + name)
	}
	// Were a new run to take the box away, the rest of the sentence would be shortcuts.
	rig.Do(u.app.App, ops.TaskRun, ops.RunRequest{Name: "two"})
	u.sees("latest")
	u.holds("reply", "To two")
	u.open("one")
	u.holds("reply", "To one")
}

func warnOfMissingProgram(u *user) {
	u.click("new-task", "kind-command", "when-cron")
	u.fill("field-command", "no-such-program now")
	u.click("save")
	u.sees("toast", "cannot start yet", "no-such-program")
	u.press(desk.ID("toast") + " button")
}
