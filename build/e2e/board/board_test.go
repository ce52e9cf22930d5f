//go:build linux

package board

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
)

// TestMain starts all four desktops at once, or the longest test might begin last.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	m.Run()
}

// TestFlows shares one desktop and one window, and empties the home between flows.
func TestFlows(t *testing.T) {
	t.Parallel()
	d := desk.Start(t, desk.Options{})
	app := d.NewApp()
	// Links and folders go to the desktop's opener; this one only writes them down.
	opener := app.Write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >>\"$HOME/opened\"\n")
	if err := os.Chmod(opener, 0o755); err != nil {
		t.Fatal(err)
	}
	app.Write("opened", "")
	app.Env = append(app.Env, "PATH="+filepath.Dir(opener)+":/usr/bin:/bin")
	desk.Program(t, desk.Release)                   // what starts at login
	rig.WithoutLandlock(t, func() { app.Launch() }) // so that a broken bwrap leaves no sandbox
	u := &user{app.Page(), t, app, d}
	u.watchForFaults()

	for _, flow := range []struct {
		name string
		run  func(*user)
	}{
		{"first run", firstRun},
		{"schedule in the editor", editSchedule},
		{"every field in the editor", editFields},
		{"scripts of several lines", keepScripts},
		{"unconfined check", warnOfUnconfinedCheck},
		{"templates", useTemplates},
		{"items", workThroughItems},
		{"draft", keepDraft},
		{"draft beside a copy", keepDraftBesideCopy},
		{"edit left for later", resumeEdit},
		{"a draft stays with its task", keepDraftWithItsTask},
		{"previews", previewTimes},
		{"inherited time zone", editInZone},
		{"unsent replies", keepReplies},
		{"missing program", warnOfMissingProgram},
		{"task actions", actOnTask},
		{"agent run", followAgent},
		{"undo", undoRun},
		{"a run's copy", readCopy},
		{"denial", allowDenied},
		{"today", readToday},
		{"pick grants and send again", pickGrants},
		{"paused itself", needMore},
		{"back from the archive", comeBackFromTheArchive},
		{"narrow history", narrowHistory},
		{"typed settings", keepTypedSettings},
		{"rename a workspace", renameWorkspace},
		{"search help", searchHelp},
		{"help in a narrow window", readHelpNarrowly},
		{"picker, clipboard and offers", pickProject},
		{"tray menu", useTrayMenu},
		{"approval", approve},
		{"log", readLog},
		{"task list", manageTasks},
		{"only the chosen", deleteOnlyTheChosen},
		{"queue and history", queueAndHistory},
		{"settings", changeSettings},
		{"channels", manageChannels},
		{"export and apply", exportAndApply},
		{"presets, token and import", setUpSystem},
		{"Chinese and help", chineseAndHelp},
		{"failures in Chinese", failInChinese},
		{"keyboard alone", keyboardAlone},
		{"hostile text", hostileText},
	} {
		t.Run(flow.name, func(sub *testing.T) {
			u.t, u.Page, app.T = sub, u.With(sub), sub
			flow.run(u)
			var faults []string
			if u.Script(&faults, "return window.faults.splice(0)"); len(faults) > 0 {
				sub.Errorf("the page had errors: %q", faults)
			}
		})
		if u.t != t { // else -run has left it out
			u.t, u.Page, app.T = t, u.With(t), t
			u.startOver()
		}
	}

	u.click("open-palette")
	u.enter("palette-input", "quit errand")
	u.sees("quit-leave")
	_ = u.Try(nil, "document.querySelector(arguments[0]).click()", desk.ID("quit-leave")) // the window may go before WebDriver answers
	if code := app.WaitExit(); code != 0 {
		t.Errorf("quitting from the board gave exit code %d", code)
	}
}

func (u *user) watchForFaults() {
	u.Script(nil, `window.faults = [];
		addEventListener("error", (e) => faults.push(e.message));
		addEventListener("unhandledrejection", (e) => faults.push(String(e.reason)));
		addEventListener("securitypolicyviolation", (e) => faults.push(e.violatedDirective + " " + e.blockedURI))`)
}

func (u *user) startOver() {
	u.Script(nil, `(document.querySelector("[data-testid=discard]") ?? document.querySelector("[data-testid=dialog-close]"))?.click()`)
	rig.Do(u.app.App, ops.AppShow, ops.Place{View: "today"})
	u.sees("view-today")
	u.gone("detail")
	all := ops.Batch{Action: "delete"}
	for _, row := range rig.Do(u.app.App, ops.TaskRows, ops.TaskQuery{Archived: "also"}).Rows {
		all.Names = append(all.Names, row.Name)
	}
	if len(all.Names) > 0 {
		rig.Do(u.app.App, ops.TaskBatch, all)
	}
	u.app.Set("dispatch", true, "paused", false)
	u.app.OK("signed-in")
	u.look("en", "light")
	u.desktop.DismissNotifications() // those on show are drawn again and again
}

func (u *user) until(what string, holds func() bool) {
	u.t.Helper()
	rig.Until(u.t, what, holds)
}

func (u *user) opened(what string) {
	u.t.Helper()
	u.until(what+" to be opened", func() bool { return strings.HasSuffix(read(u.t, u.app.User, "opened"), what+"\n") })
}

func (u *user) copied(text string) {
	u.t.Helper()
	u.desktop.Wait("the clipboard to hold "+text, func() bool { return strings.Contains(u.desktop.Clipboard(), text) })
}

func firstRun(u *user) {
	u.click("nav-tasks")
	u.sees("empty", "No tasks yet")
	u.click("nav-queue")
	u.sees("empty", "Nothing is waiting")
	u.click("nav-history")
	u.sees("empty", "No runs yet")

	u.click("nav-today")
	u.sees("agents-found", "Claude Codefound")
	u.Find(desk.ID("welcome-autostart") + ":checked")
	atLogin := func() bool { return rig.Do(u.app.App, ops.AppAutostart, ops.Switch{}).On }
	if atLogin() {
		u.t.Error("starting at login was set before any click")
	}
	u.click("welcome-sample")
	u.sees("report", "Hello from Errand")
	u.until("starting at login", atLogin)

	u.click("nav-settings")
	u.press(desk.ID("autostart") + "[aria-checked=true]")
	u.until("no starting at login", func() bool { return !atLogin() })
}
