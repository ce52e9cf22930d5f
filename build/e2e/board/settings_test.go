//go:build linux

package board

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/settings"
	"errand/core/task"
)

func (u *user) settings() settings.Settings { return rig.Do(u.app.App, ops.SettingsGet, ops.None{}) }

func (u *user) enter(id, text string) {
	u.t.Helper()
	u.fill(id, text)
	u.Keys(desk.Enter)
}

func changeSettings(u *user) {
	var offered []string
	u.click("nav-settings")
	for _, section := range []string{"general", "defaults", "limits", "api", "queue"} {
		u.click("settings-" + section)
		var ids []string
		u.Script(&ids, `return [...document.querySelectorAll("[data-testid^=setting-]")].map((control) => control.id)`)
		offered = append(offered, ids...)
	}
	var wanted []string
	for field := range reflect.TypeFor[settings.Settings]().Fields() {
		if kind := field.Type.Kind(); kind != reflect.Map && kind != reflect.Struct {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			wanted = append(wanted, name)
		}
	}
	for _, field := range task.Fields() {
		if !field.Own {
			wanted = append(wanted, "defaults."+field.Name)
		}
	}
	for _, key := range wanted {
		if !slices.Contains(offered, "setting-"+key) {
			u.t.Errorf("Settings does not offer %s", key)
		}
	}

	u.enter("setting-maxConcurrent", "900")
	u.sees("setting-maxConcurrent-error", "900")
	u.enter("setting-maxConcurrent", "5")
	u.gone("setting-maxConcurrent-error")
	u.choose("setting-difficultyBias", "hard-first")
	u.click("settings-defaults", "setting-defaults.network", "settings-limits")
	u.fill("setting-dailyBudget", "$7")
	u.click("settings-queue") // leaving a field saves it
	u.until("the settings to be saved", func() bool {
		s := u.settings()
		return s.MaxConcurrent == 5 && s.DifficultyBias == "hard-first" && task.Value(s.Defaults.Network) && s.DailyBudget == "$7"
	})

	u.app.Set("difficultyBias", nil, "network", nil, "dailyBudget", nil, "ageWeight", 3)
	u.Until(`document.getElementById("setting-ageWeight").value == "3"`)
	u.enter("setting-maxConcurrent", "")
	u.Until(`document.getElementById("setting-maxConcurrent").value == "2"`)
	keepChangesMadeMeanwhile(u)
	adoptNotes(u)
}

func keepChangesMadeMeanwhile(u *user) {
	u.click("settings-defaults")
	u.fill("setting-defaults.env", "MINE=1")
	u.app.Set("env.THEIRS", "2", "priority", 6)
	u.Until(`document.getElementById("setting-defaults.priority").value == "6"`)
	u.click("settings-general")
	u.until("both variables", func() bool { return len(u.settings().Defaults.Env) == 2 })
	u.app.Set("env", nil, "priority", nil)
}

func adoptNotes(u *user) {
	script := u.app.Write("script", "say **Ran** `ls **/*.go ./...` and src/**/a, b/**/c\nhang")
	u.app.Set("workspaces.india", u.app.User, "workspaces.india.timezone", "Asia/Kolkata")
	u.app.Write("notes/zoned.md", "---\nworkdir: india\ncron: 0 9 * * *\n---\nGo")
	u.app.Write("notes/far.md", "<!-- at: 2400-01-01 -->\nGo")
	u.enter("setting-inbox", filepath.Dir(u.app.Write("notes/idea.md", "<!-- env: FAKE_AGENT_SCRIPT="+script+" -->\nA thought")))
	u.sees("setting-inbox-error", "would run them all")
	u.click("adopt-inbox")
	u.gone("setting-inbox-error")
	u.click("nav-today")
	u.sees("view-today", "Ran ls **/*.go ./... and src/**/a, b/**/c")
	u.app.OK("stop", "idea")
	u.open("zoned")
	u.sees("detail", "Daily at 09:00 (Asia/Kolkata)")
	u.open("far")
	u.sees("detail", "next run Jan 1, 2400")
	u.fill("search", "")
	u.sees("task-zoned", "Asia/Kolkata")
	u.app.OK("rm", "zoned")
	u.app.Set("inbox", nil, "workspaces.india", nil)
}

func setUpSystem(u *user) {
	u.click("nav-settings", "settings-workspaces")
	u.fill("add-name", "home")
	u.fill("add-workdir", u.app.User)
	u.click("add", "entry-workspaces.home", "setting-workspaces.home.network")
	u.until("the workspace", func() bool { return task.Value(u.settings().Workspaces["home"].Network) })
	u.At(desk.ID("remove-workspaces.home")).Script(nil, "arguments[0].click()")
	u.gone("entry-workspaces.home")
	u.click("undo")
	u.sees("entry-workspaces.home", u.app.User)

	u.click("settings-agents")
	u.fill("add-name", "mine")
	u.fill("add-command", "no-such-agent")
	u.At(desk.ID("add")).Script(nil, "arguments[0].click()")
	u.sees("entry-agents.mine", "not found")
	u.click("new-task")
	u.choose("field-agent", "mine")
	u.sees("agent-missing", "mine was not found")
	u.click("discard")

	token := func() string { return rig.Do(u.app.App, ops.AppToken, ops.TokenRequest{}).Token }
	old := token()
	u.click("settings-api", "rotate-token", "confirm")
	u.sees("toast", "replaced")
	u.click("copy-token")
	if u.copied(token()); token() == old {
		u.t.Error("the token is the old one")
	}

	u.click("settings-import")
	u.fill("import-text", "0 3 * * * echo imported\n99 3 * * * echo refused\n0 4 * * * echo unwanted")
	u.click("import-preview")
	u.sees("import-imported", "Would be imported")
	u.sees("import-refused")
	u.sees("import-line", "0 3 * * * echo imported")
	u.sees("import-next", "Next time")
	u.click("imported-2")
	u.shoot("import")
	if n := rig.Do(u.app.App, ops.AppStatus, ops.None{}).Tasks; n != 0 {
		u.t.Errorf("the preview made %d tasks", n)
	}
	u.click("import")
	u.sees("import-imported", "Imported, paused")
	u.sees("nav-tasks", "1")

	u.click("settings-health")
	u.sees("section", "The icon is in the tray", "Needs attention")
	u.app.Set("agents.mine", nil, "workspaces.home", nil)
}
