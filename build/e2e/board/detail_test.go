//go:build linux

package board

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func actOnTask(u *user) {
	u.app.Add(with(shellTask("chore", "echo working; sleep 600"), "every", "1d"))
	u.open("chore")
	u.sees("definition", "echo working; sleep 600")

	u.click("action-run")
	u.sees("log", "working")
	u.click("action-stop")
	u.sees("outcome", "Stopped by you")
	u.click("action-pause")
	u.sees("plan", "Paused")
	u.click("action-resume", "more", "action-skip")
	u.sees("plan", "skips")
	u.click("more", "action-unskip")
	u.sees("plan", "next run")

	next := time.Now().UTC().AddDate(0, 0, 3).Truncate(time.Minute)
	u.click("more", "action-set-next")
	u.fill("next-time", "some day")
	u.sees("question", "some day")
	u.fill("next-time", next.Format("2006-01-02 15:04"))
	u.click("confirm")
	u.gone("question")
	if got := u.app.Task("chore").NextRunAt; got != task.At(next) {
		u.t.Errorf("the next time is %v, want %v", got.Std(), next)
	}

	u.click("more", "action-folder")
	u.opened(u.app.Task("chore").Folder)
	u.click("more", "action-copy-report")
	u.copied("working")

	u.click("more", "action-queue")
	u.sees("outcome", "Running")
	u.click("action-stop", "tab-runs")
	u.app.Wait("chore")
	first := u.app.Runs("chore")[1]
	u.click(fmt.Sprint("past-run-", first.ID))
	u.sees("report", "By hand")
	u.click("latest")
	u.gone("latest")

	u.click("more", "action-archive")
	u.gone("task-chore")
	u.click("undo")
	u.sees("task-chore")
	u.click("more", "action-archive", "action-restore")
	u.sees("task-chore")

	u.click("more", "action-delete", "cancel")
	u.app.Task("chore")
	u.click("more", "action-delete", "confirm")
	u.gone("detail")
	if _, err := rig.Try(u.app.App, ops.TaskGet, ops.Name{Name: "chore"}); err == nil {
		u.t.Error("the task is still there")
	}

	u.app.Add(shellTask("doomed", "true"))
	u.open("doomed")
	rig.Do(u.app.App, ops.TaskDelete, ops.Name{Name: "doomed"})
	u.sees("detail", "This task no longer exists")
}

// lastPrompt is what the fake agent of a task was last told.
func (u *user) lastPrompt(name string) string {
	calls := strings.Split(strings.TrimSpace(read(u.t, u.app.User, "scripts", name+".calls")), "\n")
	return calls[len(calls)-1]
}

func followAgent(u *user) {
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	script := "say Looking around.\ntool ls -l\nawait " + u.app.User + "/go-on\nsay Half way.\\nSTATUS: continue\n---\n" +
		"write notes.txt second line\\n\nusage 0.25 1200\nsay ## Outcome\\n\\nIt is **fixed**.\\n\\nSTATUS: done\n---\nsay Renamed as asked.\\nSTATUS: done\n"
	folder := repository(u.app.App, "project", "notes.txt", "first line\n")
	u.app.Add(with(agentTask(u.app.App, "worker", "Work", script), "workdir", folder, "worktree", true, "webhook", hook.URL))
	u.sees("running", "Bash: ls -l")

	u.press(desk.ID("item-worker") + " button")
	u.sees("transcript", "Looking around.")
	u.click("tool") // reading holds the pane on this tab when the run ends
	u.FindText(desk.ID("tool")+" pre", "ok")
	u.fill("reply", "Mind the notes")
	u.click("reply-send")
	u.sees("own-reply", "You", "Mind the notes")
	u.click("more")
	u.sees("action-copy-resume", "take over")
	u.Keys(desk.Escape)
	u.app.Write("go-on", "")
	u.sees("transcript", "Half way.", "Next round", "took your reply", "It is fixed.")

	u.click("tab-report")
	u.FindText(desk.ID("report")+" strong", "fixed")
	u.sees("outcome", "Done", "$0.25")
	u.sees("report", "Delivered", hook.URL)
	u.click("tab-changes")
	u.sees("changes", "notes.txt", "-first line", "+second line")
	u.click("more", "action-copy-resume")
	u.copied("errand attach worker --run")

	u.fill("reply", "Please rename it")
	u.click("reply-send")
	u.sees("report", "Renamed as asked.", "Your reply")
	if call := u.lastPrompt("worker"); !strings.Contains(call, "Please rename it") || !strings.Contains(call, `"resumed":true`) {
		u.t.Errorf("the agent was called with %s", call)
	}
}

func allowDenied(u *user) {
	const script = "deny WebFetch https://example.com/\nsay STATUS: blocked: no network\n---\nsay Fetched.\\nSTATUS: done\n"
	for _, name := range []string{"from-today", "once", "always"} {
		u.app.Add(with(agentTask(u.app.App, name, name, script), "maxUnblocks", 0))
	}
	u.sees("item-from-today", "Allow the host example.com once")
	u.clickIn("item-from-today", "fix")
	u.sees("report", "Fetched.")
	for _, name := range []string{"once", "always"} {
		u.open(name)
		u.sees("grants", "the host example.com")
		u.click("allow-" + name)
		u.sees("report", "Fetched.")
	}
	for name, lasting := range map[string]bool{"from-today": false, "once": false, "always": true} {
		if run, now := len(u.app.Wait(name).Spec.Allow) == 1, len(u.app.Task(name).Allow) == 1; !run || now != lasting {
			u.t.Errorf("%s: the reply had the host: %v; the task has it: %v", name, run, now)
		}
	}
}

func approve(u *user) {
	for _, name := range []string{"wanted", "unwanted"} {
		fields := with(shellTask(name, "echo \u202eapproved"), "env", map[string]string{"SECRET_FLAG": "1"})
		rig.Do(u.app.App, ops.TaskCreate, ops.NewTask{Task: fields, Assistant: true})
	}
	u.sees("headline", "2 things need you")
	u.clickIn("item-unwanted", "review")
	u.click("decline")
	u.sees("headline", "1 thing needs you")

	u.clickIn("item-wanted", "review")
	u.sees("detail-title", "wanted")
	u.sees("definition", "echo ⟨U+202E⟩approved", "SECRET_FLAG=1")
	u.gone("action-run")
	u.click("approve")
	u.sees("report", "approved")
	if slices.ContainsFunc(u.app.Runs("unwanted"), func(run task.Run) bool { return run.StartedAt != 0 }) {
		u.t.Error("the declined task ran")
	}
}

func readLog(u *user) {
	u.app.Add(shellTask("chatty", `echo 'the Needle is here'; seq -f 'line %g of many' 60000; printf '\033[31mred\033[0m 10%%\r100%%\n\033[32mgreen\033[0m\n';`+
		`until [ -e "$HOME/more" ]; do sleep 0.05; done; seq -f 'later %g' 100; sleep 600`))
	u.open("chatty")
	u.FindText(desk.ID("log")+" .ansi-green", "green")
	u.Until(`!document.querySelector(".log").textContent.includes("10%") && document.querySelector(".log").textContent.length < 600000`)
	const atEnd = `(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight < 4)(document.querySelector(".log"))`
	u.app.Write("more", "")
	u.sees("log", "later 100")
	u.Until(atEnd)

	u.Script(nil, `document.querySelector(".log").scrollTop = 0`)
	u.Find(desk.ID("log-follow") + "[aria-pressed=false]")
	var before int
	u.Script(&before, `return Number(document.querySelector(".log pre").textContent.split(" ")[1])`)
	u.clickIn("log", "earlier")
	u.sees("log", fmt.Sprintf("line %d of many\nline %d of many", before-1, before))

	u.fill("log-search", "needle")
	u.sees("matches", "1 matching line", "the Needle is here")
	u.fill("log-search", "line 59000 of")
	u.FindText(desk.ID("matches")+" button", "line 59000 of many").Click()
	u.Until(`document.querySelector(".log")?.textContent.includes("earlierline 59000 of many\n")`)
	u.click("log-start")
	u.sees("log", "the Needle is here")
	u.click("log-follow")
	u.sees("log", "later 100")
	u.Until(atEnd)
}

func hostileText(u *user) {
	var requests atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer site.Close()
	markup := `<img src="` + site.URL + `/a" onerror="window.taken=1"><script>window.taken=1</script><b id="taken">bold</b>`
	report := markup + `\n\n![picture](` + site.URL + `/b) [script](javascript:window.taken=1) [file](file:///etc/hosts) [mail](mailto:a@example.com) ` +
		`[page](board.md) [web](` + site.URL + `/page)\n\n<iframe src="` + site.URL + `/c"></iframe>\n\nSTATUS: done`
	u.app.Add(with(agentTask(u.app.App, "hostile", markup, "stderr "+markup+"\ntool "+markup+"\nsay "+report+"\n"), "title", markup))
	u.app.Wait("hostile")

	harmless := func(id string) {
		u.t.Helper()
		u.sees(id, `onerror="window.taken=1"><script>`)
		u.Until(`!window.taken && !document.querySelector("img, iframe, #taken, .app script, a[href]:not([href^='http://'])")`)
	}
	harmless("item-hostile")
	u.click("nav-history")
	harmless("view-history")
	u.open("hostile")
	harmless("task-hostile")
	harmless("detail-title")
	for tab, id := range map[string]string{"task": "definition", "log": "log", "transcript": "transcript", "report": "report"} {
		u.click("tab-" + tab)
		harmless(id)
	}

	u.click("tab-report")
	u.FindText(desk.ID("report")+" a[href]", "web").Click()
	u.opened(site.URL + "/page")
	u.sees("board")
	if n := requests.Load(); n != 0 {
		u.t.Errorf("the page made %d requests", n)
	}
}
