//go:build linux

package board

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/core/schedule"
)

var (
	shotFolder = flag.String("shots", "", "take screenshots into this folder; build/screenshots passes it")
	shotLooks  = flag.String("looks", "", "take only the looks that match, such as en-light-1280")
)

// A scene is one screen. Scenes are visited in order, each from where the last one ended.
type scene struct {
	name  string
	reach func(u *user)
}

func clicks(ids ...string) func(*user) { return func(u *user) { u.click(ids...) } }

// scenes covers every view, tab and dialog of a home that fillWeek has filled.
var scenes = []scene{
	{"today", clicks("nav-today")},
	{"today-report", func(u *user) { u.press(desk.ID("item-fix-tests") + " button"); u.sees("report") }},
	{"today-denied", func(u *user) {
		u.At(desk.ID("item-dependencies")).Script(nil, "arguments[0].scrollIntoView()") // WebDriver leaves a row that is partly in sight
		u.press(desk.ID("item-dependencies") + " button")
		u.sees("grants")
	}},
	{"approval", func(u *user) { u.clickIn("item-prune", "review"); u.sees("approval") }},
	{"tasks", clicks("nav-tasks")},
	{"live", func(u *user) { u.click("task-pagination"); u.sees("tool") }},
	{"log", func(u *user) { u.click("task-site", "tab-log"); u.sees("log", "built") }},
	{"transcript", func(u *user) { u.click("task-fix-tests"); u.sees("tab-changes"); u.click("tab-transcript", "tool") }},
	{"changes", func(u *user) { u.click("tab-changes"); u.sees("changes") }},
	{"runs", clicks("tab-runs")},
	{"menu", clicks("tab-task", "more")},
	{"queue", func(u *user) { u.Keys(desk.Escape); u.click("nav-queue") }},
	{"history", clicks("nav-history")},
	{"history-costs", func(u *user) { u.click("costs"); u.sees("cost-triage") }},
	{"settings", clicks("costs", "nav-settings", "settings-general")},
	{"settings-agents", clicks("settings-agents", "entry-agents.claude")},
	{"settings-channels", showChannels},
	{"settings-defaults", clicks("settings-defaults")},
	{"settings-import", clicks("settings-import")},
	{"settings-files", showFiles},
	{"settings-health", func(u *user) { u.click("settings-health"); u.sees("check-again") }},
	{"editor", clicks("nav-today", "new-task")},
	{"templates", func(u *user) { u.click("templates"); u.sees("template-fix-tests") }},
	{"editor-cron", func(u *user) { u.click("template-fix-tests"); u.sees("preview") }},
	{"editor-more", clicks("fold-limits", "field-budget")},
	{"palette", clicks("discard", "open-palette")},
	{"shortcuts", func(u *user) { u.Keys("shortcuts" + desk.Enter); u.sees("shortcuts") }},
	{"help", func(u *user) { u.click("dialog-close", "open-help"); u.sees("help-board") }},
	{"help-search", func(u *user) { u.fill("help-search", "daily budget"); u.Find(".help-page .match") }},
}

// tour calls visit on each scene, once its answers have come.
func (u *user) tour(visit func(name string)) {
	for _, s := range scenes {
		s.reach(u)
		u.gone("loading")
		visit(s.name)
	}
	u.click("dialog-close")
}

// look sets the language and theme, and waits until the page has followed.
func (u *user) look(language, theme string) {
	u.app.Set("language", language, "theme", theme)
	u.Until("document.documentElement.lang == arguments[0] && document.documentElement.dataset.theme == arguments[1]", language, theme)
}

// morning is a zone in which it is now between eight and nine, when people read the night's results.
func morning(t testing.TB) *time.Location {
	zone, err := schedule.Zone(fmt.Sprintf("Etc/GMT%+d", (time.Now().UTC().Hour()-8+36)%24-12))
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestScreenshots(t *testing.T) {
	if *shotFolder == "" {
		t.Skip("build/screenshots runs this")
	}
	d, zone := desk.Start(t, desk.Options{NoNotifications: true}), morning(t)
	app := d.NewApp()
	app.Env = append(app.Env, "TZ="+zone.String())
	app.Launch()
	u := &user{app.Page(), t, app, d}
	eachLook := func(visit func(shoot func(name string))) {
		for _, look := range []string{"en light", "en dark", "zh-CN light", "zh-CN dark"} {
			language, theme, _ := strings.Cut(look, " ")
			for _, size := range [][2]int{{1280, 800}, {800, 560}} {
				prefix := fmt.Sprint(language, "-", theme, "-", size[0])
				if !regexp.MustCompile(*shotLooks).MatchString(prefix) {
					continue
				}
				u.look(language, theme)
				u.Resize(size[0], size[1])
				visit(func(name string) {
					u.Script(nil, "return new Promise((done) => setTimeout(() => requestAnimationFrame(done), 300))") // for answers that no scene waits for
					// From the X server: WebDriver's own screenshot has hung on a loaded machine.
					d.Run("import", "-silent", "-window", app.WaitWindow(), "-strip", filepath.Join(*shotFolder, prefix+"-"+name+".png"))
				})
			}
		}
	}
	eachLook(func(shoot func(string)) { u.sees("agents-found", "Codex"); shoot("welcome") })
	app.Quit()
	fillWeek(app, zone, 35*time.Second) // an instant fix would look odd in the README
	u.Page = app.Page()
	eachLook(u.tour)

	app.Quit()
	app = d.NewApp()
	app.Launch()
	u = &user{app.Page(), t, app, d}
	fillNight(app.App)
	eachLook(u.tourReview)
}
