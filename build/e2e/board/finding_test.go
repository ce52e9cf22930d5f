//go:build linux

package board

import (
	"errand/build/e2e/desk"
	"errand/core/settings"
)

func keepTypedSettings(u *user) {
	u.click("open-palette")
	u.enter("palette-input", "retry-delay")
	u.Until(`document.activeElement.id == "setting-retryDelay"`)
	u.fill("setting-retryDelay", "7m")
	u.Keys(desk.Escape)
	u.holds("setting-retryDelay", "30s")

	u.fill("setting-retryDelay", "soon")
	u.click("nav-today")
	u.click("nav-settings", "settings-general")
	u.clickIn("unsaved-retryDelay", "show")
	u.holds("setting-retryDelay", "soon")
	u.sees("setting-retryDelay-error", "soon")
	u.Keys(desk.Escape)
	u.gone("setting-retryDelay-error")
	u.gone("unsaved-retryDelay")
	if got := u.settings().RetryDelay; got != settings.Default().RetryDelay {
		u.t.Errorf("the delay became %s", got)
	}
}

func renameWorkspace(u *user) {
	u.app.Set("workspaces.shop", u.app.User)
	u.app.Add(with(shellTask("in-shop", "true"), "workdir", "shop", "every", "1d"))
	u.click("open-palette")
	u.enter("palette-input", "workspaces shop")
	u.enter("setting-workspaces.shop.workdir", "")
	u.sees("setting-workspaces.shop.workdir-error", "cannot do without")
	u.click("rename-workspaces.shop")
	u.enter("new-name", "store")
	u.holds("setting-workspaces.store.workdir", u.app.User)
	if got := u.app.Task("in-shop").Workdir; got != "store" {
		u.t.Errorf("the task runs in %q", got)
	}
	u.app.OK("config", "rename", "workspaces.store", "market")
	u.sees("entry-workspaces.market")
	u.app.OK("rm", "in-shop")
	u.app.Set("workspaces.market", nil)
}

func searchHelp(u *user) {
	u.click("open-help")
	u.fill("help-search", "keep-runs")
	u.sees("match-0", "Settings", "keep-runs")
	u.FindText(".help-page .match mark", "keep-runs")
	u.Until(`[document.querySelector(".help-page .match").getBoundingClientRect()].some(({ top, bottom }) => top > 0 && bottom < innerHeight)`)
}

func readHelpNarrowly(u *user) {
	var size [2]int
	u.Script(&size, "return [innerWidth, innerHeight]")
	defer u.Resize(size[0], size[1])
	u.Resize(800, 560)
	u.click("open-help")
	u.sees("help-board")
	var wide []string
	u.Script(&wide, `return (async () => {
		const wide = [];
		for (const entry of document.querySelectorAll(".help .nav")) {
			entry.click();
			while (document.querySelector(".help-page h1")?.textContent !== entry.textContent) await new Promise(requestAnimationFrame);
			const { scrollWidth, clientWidth } = document.querySelector(".help-page");
			if (scrollWidth > clientWidth) wide.push(entry.textContent + " by " + (scrollWidth - clientWidth));
		}
		return wide;
	})()`)
	if len(wide) > 0 {
		u.t.Errorf("these pages scroll sideways: %q", wide)
	}
}
