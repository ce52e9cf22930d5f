//go:build linux

package board

import (
	"fmt"
	"slices"
	"strings"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func readToday(u *user) {
	u.app.Add(agentTask(u.app.App, "news", "News", "usage 0.5 100\nsay Three things changed.\\nSTATUS: done\n"))
	u.app.Add(agentTask(u.app.App, "more-news", "More news", "done"))
	u.app.Add(agentTask(u.app.App, "denied", "Set the banner", "deny Write /etc/motd\ndone\n"))
	u.sees("headline", "1 run was denied something")
	u.app.Add(agentTask(u.app.App, "signed-out", "Signed out", "error 401 Invalid API key\n---\ndone\n"))
	u.app.Add(shellTask("flaky", `test -e "$HOME/mended"`))
	u.app.Add(shellTask("broken", "exit 3"))
	u.app.Add(with(shellTask("later", "true"), "every", "2h"))
	u.app.Add(shellTask("endless", "echo step one; sleep 600"))
	u.sees("headline", "3 things need you")
	u.app.Wait("news")
	u.sees("summary", fmt.Sprintf("$%.2f · ", rig.Do(u.app.App, ops.AppToday, ops.None{}).CostUSD))
	u.Find(desk.ID("timeline") + " .bad")
	u.sees("up-next", "later")
	u.sees("item-denied", "Done, but denied something", "/etc/motd")
	u.sees("item-endless", "step one")
	u.clickIn("item-endless", "stop")
	u.gone("running")

	u.app.Write("mended", "")
	u.clickIn("item-flaky", "fix")
	u.app.WaitFor("flaky", task.Done, "")
	u.clickIn("item-broken", "dismiss")
	u.sees("headline", "1 thing needs you")
	u.clickIn("item-signed-out", "fix")
	u.click("copy")
	u.copied("claude auth login")

	// A result is read by opening it, and keeps its place meanwhile.
	u.sees("results", "Three things changed.")
	u.press(desk.ID("item-news") + " .unread")
	u.until("the result to be read", func() bool { return !u.app.Runs("news")[0].Unread })
	u.Gone(desk.ID("item-news") + " .unread")
	u.sees("results", "Three things changed.")
	u.click("detail-close", "read-all")
	u.gone("results")
	u.sees("headline", "1 thing needs you")

	u.click("pause-all")
	u.sees("app-state", "Paused")
	u.click("resume-all")
	u.gone("paused-banner")

	u.app.Add(agentTask(u.app.App, "held", "Held", "done"))
	u.app.WaitFor("held", task.Pending, task.ReasonHeld)
	u.sees("agents", "wait for a sign-in")
	u.sees("signed-in")
	u.open("held")
	u.clickIn("outcome", "signed-in")
	u.app.WaitFor("held", task.Done, "")
	u.app.WaitFor("signed-out", task.Done, "")
	u.click("nav-today")
	u.sees("view-today")
	u.gone("signed-in")
}

func manageTasks(u *user) {
	const many = 130 // more than the list fetches at once
	for i := range many {
		u.app.Add(with(shellTask(fmt.Sprintf("job-%03d", i), "true"), "every", "1d"))
	}
	u.app.Add(task.Patch{"name": "writer", "prompt": "Write\n\nabout a walrus", "every": "1d"})
	total := func(n int) {
		u.t.Helper()
		u.Until(`document.querySelector("[data-testid=total]").textContent == arguments[0]`, fmt.Sprint(n))
	}
	u.click("nav-tasks")
	u.fill("search", "")
	total(many + 1)
	if n := u.Count("[role=option]"); n > 30 {
		u.t.Errorf("%d rows are drawn", n)
	}
	u.click("task-writer")
	u.Keys(desk.End)
	u.sees("detail-title", "job-000")
	u.click("detail-close")

	u.fill("search", "walrus")
	total(1)
	u.sees("task-writer", "Not run yet", "Every day")
	u.fill("search", "no such thing")
	u.click("clear-filters")
	u.choose("filter", "command")
	u.choose("order", "name")
	total(many)

	for _, name := range []string{"job-000", "job-002"} {
		u.press(desk.ID("task-"+name) + " .tick")
	}
	u.click("batch-pause")
	u.choose("filter", "paused")
	total(2)
	u.choose("filter", "command")
	total(many)
	u.click("task-job-001")
	u.Chord(desk.Control, "a")
	u.sees("batch", fmt.Sprint(many, " selected"))
	u.click("batch-archive")
	total(0)
	u.choose("filter", "archived")
	total(many)
	u.press(desk.ID("task-job-000") + " .tick")
	u.click("batch-restore")
	total(many - 1)
	u.click("task-job-001")
	u.Chord(desk.Control, "a")
	u.click("batch-delete", "confirm")
	u.sees("view-tasks", "The archive is empty")
	u.choose("filter", "all")
	u.choose("order", "newest")
	total(2)
}

func queueAndHistory(u *user) {
	u.click("nav-queue", "dispatch")
	u.sees("view-queue", "The queue is switched off")
	u.app.Add(with(shellTask("low", "exit 1"), "priority", 1))
	u.app.Add(with(shellTask("high", "true"), "priority", 9))
	u.sees("waiting-low", "On hold")
	u.FindText("[data-index='0']"+desk.ID("waiting-high"), "priority 500 + difficulty 30 + waiting 0")
	u.sees("slots", "0 of 2")
	u.click("waiting-high", "dispatch")
	u.sees("view-queue", "Nothing is waiting")
	u.sees("outcome", "Done")

	failed, done := fmt.Sprint("run-", u.app.Wait("low").ID), fmt.Sprint("run-", u.app.Wait("high").ID)
	days := rig.Do(u.app.App, ops.RunStats, ops.StatsQuery{}).Days
	var good, bad int
	for _, day := range days {
		good, bad = good+day.Done-day.Doubtful, bad+day.Failed
	}
	u.click("nav-history")
	u.sees("charts", fmt.Sprintf("%d done, %d failed", good, bad))
	u.fill("search", "high")
	u.gone(failed)
	u.sees(done)
	u.fill("search", "")
	u.choose("filter", "failed")
	u.gone(done)
	u.click(failed)
	u.sees("outcome", "Failed with an error")
	u.choose("filter", "all")
}

// keyboardAlone uses no pointer and no script to act.
func keyboardAlone(u *user) {
	focused := func(selector string) {
		u.t.Helper()
		u.Until("document.activeElement.matches(arguments[0])", selector)
	}
	tabTo := func(id string, held ...string) {
		u.t.Helper()
		for range 40 {
			var there bool
			if u.Script(&there, "return !!document.activeElement.closest(arguments[0])", desk.ID(id)); there {
				return
			}
			u.Chord(append(held, desk.Tab)...)
		}
		u.t.Fatalf("Tab never reaches %s", id)
	}
	u.app.Add(with(shellTask("keys-other", "true"), "every", "1d"))
	u.Script(nil, "document.activeElement.blur()")

	u.Keys("n")
	focused(desk.ID("field-prompt"))
	u.Keys("keys first")
	tabTo("when-queue")
	u.Keys(desk.Right + desk.Right)
	u.sees("preview", "Every hour")
	u.Chord(desk.Control, desk.Enter)
	u.sees("detail-title", "keys first")

	u.Chord(desk.Shift, "R")
	u.sees("outcome", "Done")
	u.Chord(desk.Shift, "P")
	u.sees("plan", "Paused")
	u.Keys("e")
	focused(desk.ID("field-prompt"))
	u.Keys(desk.Escape)
	u.gone("editor")
	u.Keys(desk.Escape)
	u.gone("detail")

	for i, view := range []string{"today", "tasks", "queue", "history", "settings"} {
		u.Keys(fmt.Sprint(i + 1))
		u.sees("view-" + view)
	}
	u.Keys("/")
	focused(desk.ID("search"))
	u.Keys("keys")
	u.Until(`document.querySelectorAll("[aria-busy=false] [role=option]").length == 2`)
	u.Keys(desk.Down + desk.Down)
	u.sees("detail-title", "keys-other")
	u.Keys("x")
	u.sees("batch", "1 selected")
	u.Keys("x" + desk.Up)
	u.sees("detail-title", "keys first")
	u.Keys(desk.Enter + desk.Right)
	u.sees("transcript", "All done.")
	tabTo("reply")
	u.Keys("again")
	u.Chord(desk.Control, desk.Enter)
	u.sees("report", "Your reply")

	tabTo("more", desk.Shift)
	u.Keys(desk.Enter + desk.Up)
	focused(desk.ID("action-delete"))
	u.Keys(desk.Enter)
	focused(desk.ID("cancel"))
	u.Keys(desk.Tab + desk.Enter)
	u.gone("task-keys-first")

	u.Chord(desk.Control, "k")
	u.Keys("keys-o")
	u.sees("command-task-keys-other")
	u.Keys(desk.Enter)
	u.sees("detail-title", "keys-other")
	u.Chord(desk.Control, "k")
	u.Keys("run now" + desk.Enter)
	u.sees("outcome", "Done")
	u.Keys("1")
	u.sees("item-keys-other")
	u.Keys(desk.Down)
	u.sees("detail-title", "keys-other")
	u.Chord(desk.Shift, "?")
	u.sees("shortcuts", "New task")
}

func chineseAndHelp(u *user) {
	u.app.Add(with(shellTask("日报", "exit 2"), "cron", "0 9 * * 1-5"))
	u.app.Add(with(shellTask("轮询", "true"), "cron", "*/10 3 * * *", "onlyIf", "false"))
	u.click("nav-settings", "settings-general")
	u.choose("setting-language", "zh-CN")
	u.sees("nav-today", "今天")
	u.choose("setting-theme", "dark")
	u.Until(`getComputedStyle(document.body).backgroundColor == "rgb(24, 25, 29)"`)
	u.open("轮询")
	u.sees("plan", "每隔 10 分钟")
	u.open("日报")
	u.sees("plan", "工作日 09:00")
	u.click("action-run")
	u.sees("outcome", "失败：出错退出")

	u.click("open-help")
	u.sees("help-page", "Your first ten minutes", "手册目前只有英文版")
	var pages []string
	u.Script(&pages, `return [...document.querySelectorAll(".help .nav")].map((page) => page.dataset.testid)`)
	if !slices.Equal(pages[:2], []string{"help-getting-started", "help-recipes"}) {
		u.t.Errorf("the manual begins with %q", pages[:2])
	}
	other := pages[len(pages)-1]
	u.click(other)
	u.FindText(desk.ID("help-page")+" h1", strings.TrimSpace(u.At(desk.ID(other)).Text()))
	u.fill("help-search", "no page says this")
	u.sees("help-page", "没有匹配项")
}
