//go:build linux

package board

import (
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
)

// loadAxe comes before the first audit of a page.
func (u *user) loadAxe() {
	u.Script(nil, read(u.t, rig.Root(), "ui/board/node_modules/axe-core/axe.min.js"))
}

// audit reports what is serious. Colours are all that a theme changes, so the dark one needs only the rule on contrast.
func (u *user) audit(name string) {
	var findings []string
	u.Script(&findings, `return (async () => {
		const found = [];
		const scope = document.querySelector("dialog[open]") ?? document;
		for (const theme of ["dark", "light"]) {
			document.documentElement.dataset.theme = theme;
			const { violations } = await axe.run(scope, { resultTypes: ["violations"], ...(theme === "dark" && { runOnly: ["color-contrast"] }) });
			for (const { id, impact, nodes } of violations) {
				if (impact === "serious" || impact === "critical") found.push(theme + " " + id + ": " + nodes[0].html + " " + nodes[0].failureSummary);
			}
		}
		return found;
	})()`)
	for _, finding := range findings {
		u.t.Errorf("%s: %s", name, finding)
	}
}

func TestAccessibility(t *testing.T) {
	t.Parallel()
	d := desk.Start(t, desk.Options{NoPanel: true, NoNotifications: true})
	app := d.NewApp()
	u := &user{t: t, app: app, desktop: d}
	app.Launch()
	u.Page = app.Page()
	u.loadAxe()
	u.sees("template-fix-tests")
	u.audit("welcome")
	app.Quit()

	fillWeek(app, time.UTC, 0)
	u.Page = app.Page()
	u.loadAxe()
	u.tour(u.audit)
}
