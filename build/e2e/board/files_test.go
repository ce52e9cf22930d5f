//go:build linux

package board

import "strings"

func showFiles(u *user) {
	u.app.Write("tasks/tidy.md", "---\ncron: sundays at 6am\n---\nTidy the changelog.")
	u.click("settings-files")
	u.fill("files-folder", "~/tasks")
	u.click("files-preview")
	u.sees("files-apply")
}

func exportAndApply(u *user) {
	u.app.Add(with(shellTask("backup", "echo saved"), "cron", "0 3 * * *", "env", map[string]string{"API_TOKEN": "hunter2"}))
	u.click("nav-settings", "settings-files")
	u.fill("files-folder", "kept")
	u.click("files-export")
	u.sees("files-error", "not a full path")
	u.fill("files-folder", u.app.Home.Inbox(""))
	u.click("files-export")
	u.sees("files-error", "is the inbox")
	u.fill("files-folder", "~/kept")
	u.click("files-export")
	u.sees("files-left-out", "env.API_TOKEN")
	exported := read(u.t, u.app.User, "kept/backup.md")
	if strings.Contains(exported, "hunter2") {
		u.t.Errorf("the file holds the secret:\n%s", exported)
	}

	u.app.Write("kept/backup.md", strings.Replace(exported, "0 3 * * *", "0 4 * * *", 1))
	u.app.Write("kept/new.md", "---\ncorn: 0 5 * * *\ncommand: echo new\n---\n")
	u.click("files-preview")
	u.sees("files-error", "new.md", "cron")
	u.app.Write("kept/new.md", "---\ncron: every day at 5am\ntimezone: EST\ncommand: echo new\n---\n")
	u.click("nav-today", "nav-settings", "files-preview") // the folder is remembered
	u.sees("applied-created", "Would be created")
	u.sees("applied-changed", "cron")
	u.shoot("apply")
	u.Until(`document.getElementById("applied-1-about").offsetWidth > 100`) // beside its long note
	if cron := u.app.Task("backup").Cron; cron != "0 3 * * *" {
		u.t.Errorf("the preview set the schedule to %s", cron)
	}

	u.app.Write("kept/new.md", "---\ncron: 0 6 * * *\ncommand: echo unseen\n---\n")
	u.click("files-apply")
	u.sees("applied-created", "Created")
	if backup, added := u.app.Task("backup"), u.app.Task("new"); backup.Cron != "0 4 * * *" || backup.Env["API_TOKEN"] != "hunter2" || added.Cron != "0 5 * * *" {
		u.t.Errorf("not what the preview showed: %+v, %+v", backup.Spec, added.Spec)
	}
}
