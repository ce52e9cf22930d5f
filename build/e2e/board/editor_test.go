//go:build linux

package board

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func editSchedule(u *user) {
	u.click("new-task", "save")
	u.sees("field-prompt-error", "Say what the agent should do")
	u.fill("field-prompt", "Tidy up")
	u.fill("field-workdir", "/no/such/folder")
	u.sees("field-workdir-error", "/no/such/folder")
	u.fill("field-workdir", "")

	u.click("when-at")
	if at, err := time.Parse("2006-01-02 15:04", u.At(desk.ID("field-at")).Text()); err != nil || time.Until(at).Round(10*time.Minute) != time.Hour {
		u.t.Errorf("once starts at %v (%v), want an hour from now", at, err)
	}
	u.click("when-every", "suggested-6h")
	u.sees("preview", "Every 6 hours")
	u.fill("field-every", "every other hour")
	u.sees("preview", "Every 2 hours")

	u.click("when-cron")
	for cron, words := range map[string]string{
		"0 9 * * *": "Daily at 09:00", "0 * * * *": "Every hour", "*/10 * * * *": "Every 10 minutes",
		"0 9 * * 1": "Every Monday at 09:00", "0 9 * * 1-5": "Weekdays at 09:00", "0 10 1 * *": "Monthly on day 1 at 10:00",
	} {
		u.click("suggested-" + cron)
		u.sees("preview", words)
	}
	if n := u.Count(desk.ID("preview") + " li"); n != 5 {
		u.t.Errorf("the preview has %d times, want 5", n)
	}
	u.fill("field-cron", "61 * * * *")
	u.sees("field-cron-error", "61")
	u.fill("field-cron", "0 9 1 * 1")
	u.sees("hint", "and also on each of those weekdays")
	u.click("suggested-0 9 * * 1-5")
	u.choose("time-of-day", "450")
	u.sees("preview", "Weekdays at 07:30")
	u.click("save")
	u.sees("plan", "Weekdays at 07:30")
	if got := new(u.app.Task("tidy-up")).Patch(); len(got) != 4 || got["cron"] != "30 7 * * 1-5" || got["prompt"] != "Tidy up" {
		u.t.Errorf("the task is %v, want only its name, title, prompt and cron", got)
	}

	// An edit sends only what it changed, so a change from elsewhere survives it.
	u.click("action-edit", "when-every")
	rig.Do(u.app.App, ops.TaskUpdate, ops.TaskChange{Name: "tidy-up", Task: task.Patch{"description": "from elsewhere"}})
	u.click("kind-command")
	u.fill("field-command", "date | wc -c")
	u.click("save")
	u.sees("plan", "Command · Every hour")
	if got := u.app.Task("tidy-up"); got.Cron != "" || got.Prompt != "" || !got.Shell || got.CommandLine != "date | wc -c" || got.Description != "from elsewhere" {
		u.t.Errorf("after the edit the task is %+v", got.Spec)
	}
}

// editFields fails when Go declares a field that the editor cannot set.
func editFields(u *user) {
	u.app.Add(with(shellTask("earlier", "true"), "every", "1d"))
	typed := map[string]string{
		"prompt": "Do it", "workdir": repository(u.app.App, "fields", "a.txt", "a"), "name": "all-fields", "title": "All", "description": "Notes", "env": "A=1\nB=x=y",
		"timezone": "Asia/Tokyo", "after": "earlier", "timeout": "2h", "deadline": "0 7 * * *", "priority": "9", "difficulty": "1", "maxAttempts": "2",
		"model": "m", "effort": "high", "cli": rig.FakeAgent(u.t), "session": "continue", "allow": "command:git push\ntool:Search", "maxRounds": "7", "maxUnblocks": "0",
		"maxUnreachable": "4", "stallAfter": "5m", "stallThreshold": "6", "check": "true", "onlyIf": "true", "base": "HEAD", "setup": "true", "budget": "500k tokens", "webhook": "http://127.0.0.1:1/",
	}
	chosen := map[string]string{"agent": "claude", "fallback": "codex", "missed": "skip", "notify": "never", "land": "merge"}
	switched := []string{"network", "worktree", "trustFolder", "memory", "autoArchive", "ignoreDefaults"}

	u.click("new-task", "access-read-only", "when-cron")
	u.Script(nil, `for (const fold of document.querySelectorAll(".folds summary")) fold.click()`)
	for name, text := range typed {
		u.fill("field-"+name, text)
	}
	for name, value := range chosen {
		u.choose("field-"+name, value)
	}
	for _, name := range switched {
		u.At(desk.ID("field-"+name)).Script(nil, "arguments[0].click()")
	}
	u.fill("field-priority", "11")
	u.click("save")
	u.sees("field-priority-error", "between 1 and 10")
	u.fill("field-priority", "9")
	u.click("save")
	u.sees("detail-title", "All")
	agent := u.app.Task("all-fields")
	if agent.Env["B"] != "x=y" || len(agent.Allow) != 2 || agent.Priority != 9 || *agent.MaxUnblocks != 0 || *agent.Memory || agent.Access != task.ReadOnly {
		u.t.Errorf("the task is %+v", agent.Spec)
	}

	u.click("more", "action-duplicate", "save")
	u.sees("detail-title", "All (copy)")
	set, copied := agent.Patch(), u.app.Task("all-copy")
	copied.Name, copied.Title = agent.Name, agent.Title
	if !reflect.DeepEqual(copied.Spec, agent.Spec) {
		u.t.Errorf("the copy is %+v, want %+v", copied.Spec, agent.Spec)
	}

	for _, when := range []string{"at", "every"} {
		u.click("new-task", "kind-command", "when-"+when, "field-shell")
		u.fill("field-command", "echo "+when)
		if when == "every" {
			u.At(desk.ID("fold-items")).Script(nil, "arguments[0].click()")
			u.fill("field-each", "true")
			u.fill("field-maxItems", "3")
		}
		u.At(desk.ID("fold-results")).Script(nil, "arguments[0].click()")
		u.At(desk.ID("field-keepChildren")).Script(nil, "arguments[0].click()")
		u.click("save")
		u.sees("detail-title", "echo "+when)
		command := u.app.Task("echo-" + when)
		maps.Copy(set, command.Patch())
	}
	for _, field := range task.Fields() {
		if set[field.Name] == nil {
			u.t.Errorf("the editor did not set %s", field.Name)
		}
	}
}

func warnOfUnconfinedCheck(u *user) {
	broken := u.app.Write("bin/bwrap", "#!/bin/sh\nexit 1\n")
	defer os.Remove(broken)
	if err := os.Chmod(broken, 0o755); err != nil {
		u.t.Fatal(err)
	}
	u.click("new-task", "fold-checks")
	u.fill("field-check", "make test")
	u.sees("unconfined", "check:unconfined")
	u.fill("field-check", "")
	u.gone("unconfined")
}

func useTemplates(u *user) {
	files, err := os.ReadDir(filepath.Join(rig.Root(), "assets", "templates"))
	if err != nil || len(files) < 6 {
		u.t.Fatalf("there are %d templates (%v), want six or more", len(files), err)
	}
	folder := repository(u.app.App, "templates", "a.txt", "a")
	u.app.Set("paused", true)
	for i, file := range files {
		u.click("new-task", "templates")
		u.clickIn("editor", "template-"+strings.TrimSuffix(file.Name(), ".md"))
		if i == 0 {
			u.click("save")
			u.sees("field-workdir-error", "Choose the project’s folder")
		}
		u.fill("field-workdir", folder)
		u.click("save")
		u.gone("editor")
	}
	made := rig.Do(u.app.App, ops.TaskList, ops.TaskQuery{}).Tasks
	if len(made) != len(files) || !slices.ContainsFunc(made, func(t task.Task) bool { return t.Deadline != "" && task.Value(t.Worktree) }) {
		u.t.Errorf("%d templates made these tasks: %+v", len(files), made)
	}
}

func keepDraft(u *user) {
	holds := func() {
		u.t.Helper()
		if got := u.At(desk.ID("field-prompt")).Text(); got != "Half a thought" {
			u.t.Errorf("the draft reads %q", got)
		}
	}
	u.click("new-task")
	u.Keys("Half a")
	u.app.Add(shellTask("meanwhile", "true"))
	u.app.Wait("meanwhile")
	u.Keys(" thought" + desk.Escape)
	u.gone("editor")
	u.click("new-task", "when-every")
	holds()

	u.until("the draft to be saved", func() bool {
		return strings.Contains(rig.Do(u.app.App, ops.BoardLoad, ops.None{}).State, `"when":"every"`)
	})
	u.app.CloseWindow()
	u.Page = u.app.Open(ops.Place{})
	u.watchForFaults()
	holds()
	u.sees("field-every")

	u.click("discard", "new-task")
	if got := u.At(desk.ID("field-prompt")).Text(); got != "" {
		u.t.Errorf("a discarded draft came back: %q", got)
	}
}

func keepScripts(u *user) {
	const script = "test -e a\ntest -e b"
	u.app.Add(with(shellTask("scripted", "true"), "every", "1d", "onlyIf", script))
	u.open("scripted")
	u.click("action-edit", "fold-checks", "field-onlyIf")
	u.fill("field-command", "false")
	u.click("save")
	u.gone("editor")
	if got := u.app.Task("scripted").OnlyIf; got != script {
		u.t.Errorf("passing through the field made it %q", got)
	}
}
