//go:build linux

package board

import (
	"os"
	"path/filepath"

	"errand/build/e2e/desk"
)

const commitAll = "git -c user.name=test -c user.email=test@example.com commit -qam"

func undoRun(u *user) {
	folder := repository(u.app.App, "checkout", "a.txt", "first line\n")
	u.app.Write("checkout/notes.txt", "my notes\n")
	u.app.Write("checkout/.gitignore", ".env\n")
	u.app.Write("checkout/.env", "TOKEN=hidden\n")
	repository(u.app.App, "checkout/inner", "x", "x\n")
	// A file that becomes a link has two patches, and git quotes the name with a tab.
	script := "sh ln -sf elsewhere a.txt; " + commitAll + " Relink; rm notes.txt .env; echo quoted >\"$(printf 'tab\\tname')\"; echo last >z.txt\ndone\n"
	u.app.Add(with(agentTask(u.app.App, "tidy", "Tidy", script), "workdir", folder))
	u.app.Wait("tidy")
	u.open("tidy")
	u.click("tab-changes")
	for i, lines := range []string{"-first line\n@@ -0,0 +1 @@\n+elsewhere", "-my notes", "+quoted", "+last"} {
		u.Until(`document.querySelectorAll(".file")[arguments[0]]?.textContent.includes(arguments[1])`, i, lines)
	}
	u.sees("ignored", ".env")
	u.sees("not-held", "inner/")
	u.Until(`!document.body.textContent.includes("TOKEN=hidden")`)

	u.click("undo-run")
	u.sees("undo-restore", ".env", "a.txt", "notes.txt")
	u.sees("undo-delete", "z.txt")
	u.sees("question", "Relink")
	u.click("cancel")
	u.gone("question")
	read(u.t, folder, "z.txt")
	u.click("undo-run", "confirm")
	u.sees("undone")
	if got := read(u.t, folder, "a.txt") + read(u.t, folder, "notes.txt") + read(u.t, folder, ".env"); got != "first line\nmy notes\nTOKEN=hidden\n" {
		u.t.Errorf("the files hold %q", got)
	}

	u.click("undo-run")
	u.sees("question", "Bring this run’s changes back?")
	u.click("confirm")
	u.gone("undone")
	u.app.Write("checkout/z.txt", "mine\n")
	u.click("undo-run")
	u.FindText(desk.ID("toast"), "overlap with those to take back, in: z.txt")
	u.press(desk.ID("toast") + " button")

	if err := os.WriteFile(filepath.Join(folder, ".git/index"), []byte("junk"), 0o600); err != nil {
		u.t.Fatal(err)
	}
	u.click("action-run")
	u.until("a second run", func() bool { return len(u.app.Runs("tidy")) == 2 })
	u.app.Wait("tidy")
	u.open("tidy")
	u.click("tab-changes")
	u.sees("empty", "changes are not known", "before the run failed")
}

func readCopy(u *user) {
	folder := repository(u.app.App, "copied", ".gitignore", "*.log\n")
	u.app.Add(with(agentTask(u.app.App, "builder", "Build", "write out.log 12345\nwrite new.txt new\ndone\n"), "workdir", folder, "worktree", true))
	run := u.app.Wait("builder")
	u.open("builder")
	u.sees("copy", run.Copy.Base+" · "+run.Copy.BaseCommit[:7])
	u.sees("ignored", "out.log 5 B", run.Copy.Ignored[0].Kept)
	u.press(desk.ID("ignored") + " button")
	u.opened(filepath.Dir(run.Copy.Ignored[0].Kept))
	u.click("tab-changes")
	u.sees("changes", run.Branch, "+new")
	u.gone("undo-run")
}
