//go:build linux

package board

import (
	"fmt"
	"strings"

	"errand/build/e2e/desk"
)

func pickGrants(u *user) {
	script := "deny Bash ls | wc -l\n"
	for i := range 8 {
		script += fmt.Sprintf("deny WebFetch https://host-%d.example.com/\n", i)
	}
	script += "say STATUS: blocked: no network\n---\nerror 400 Bad request\n---\nsay Fetched.\nSTATUS: done\n"
	u.app.Add(with(agentTask(u.app.App, "many", "Fetch", script), "maxUnblocks", 0, "maxUnreachable", 1))
	u.clickIn("item-many", "fix")
	u.sees("grants", "ls | wc -l", "8 of 8 chosen")
	u.Until(`[document.querySelector(arguments[0]).getBoundingClientRect()].some(({ x, y }) => document.elementFromPoint(x + 9, y + 9)?.closest(arguments[0]))`, desk.ID("allow-once"))
	u.click("another-way", "grants-all", "grants-all", "grants-all", "grant-1")
	u.Until(`document.querySelector(arguments[0]).value.includes("- Bash: ls | wc -l")`, desk.ID("reply"))
	u.fill("reply", "Only the second")
	u.click("allow-once")
	u.sees("sent-reply", "Only the second", "You allowed the host host-1.example.com.")
	u.sees("item-many", "Send again")
	u.clickIn("item-many", "fix")
	u.sees("report", "Fetched.")
	if run, prompt := u.app.Wait("many"), u.lastPrompt("many"); len(run.Spec.Allow) != 1 || !strings.Contains(prompt, "Only the second") || !strings.Contains(prompt, `"resumed":true`) {
		u.t.Errorf("it was allowed %q, and called with %s", run.Spec.Allow, prompt)
	}
}

func comeBackFromTheArchive(u *user) {
	u.app.Set("dispatch", false, "workspaces.gone", u.app.User)
	u.app.Add(with(shellTask("queued", "true"), "workdir", "gone"))
	u.open("queued")
	u.click("more", "action-archive")
	u.sees("outcome", "Stopped by you")
	u.click("undo")
	u.Find(desk.ID("outcome") + "[data-state=pending]")

	u.click("more", "action-archive")
	u.sees("plan", "Archived")
	u.app.Set("workspaces.gone", nil)
	u.click("action-restore")
	u.sees("question", "“gone”, which is gone")
	u.fill("missing", "/no/such/folder")
	u.click("confirm")
	u.sees("missing-error", "does not exist")
	u.fill("missing", u.app.User)
	u.click("confirm")
	u.gone("action-restore")
}

func needMore(u *user) {
	u.app.Set("pause-after-failures", 1)
	u.app.Add(with(agentTask(u.app.App, "gives-up", "Gives up", "error 400 Bad request\n"), "every", "1d", "maxUnreachable", 1))
	u.app.OK("run", "gives-up")
	u.clickIn("item-gives-up", "dismiss")
	u.sees("needs-you", "Paused itself")
	u.app.WaitMenu("Gives up · paused itself")
	u.clickIn("item-gives-up", "resume")
	u.sees("headline", "Nothing needs you")
	u.app.Set("pause-after-failures", nil)
}

func narrowHistory(u *user) {
	u.app.Add(agentTask(u.app.App, "dear", "Dear", "usage 3 1000\nerror 401 Invalid API key\n"))
	u.app.Add(agentTask(u.app.App, "cheap", "Cheap", "usage 0.25 100\ndone\n"))
	u.app.Wait("dear")
	spent := fmt.Sprintf("$%.2f", *u.app.Wait("cheap").CostUSD)
	u.click("nav-history", "costs", "cost-cheap")
	u.gone("cost-dear")
	u.sees("chart-outcomes", "1 done, 0 failed")
	u.sees("chart-cost", spent)
	u.sees("cost-claude", "1 run", spent)
	u.choose("period", "last-week")
	u.sees("chart-cost", "$0.00")
	u.click("show-everything")
	u.sees("cost-dear")
	u.choose("period", "month")
	u.click("costs")
}
