//go:build linux

package board

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/queue"
	"errand/core/schedule"
	"errand/core/store"
	"errand/core/task"
)

// A routine is a recurring task of the sample week, with what its runs have said.
type routine struct {
	name, title, cron string
	command           string // empty for an agent
	seconds           int
	usd               float64
	reports           []string // taken in turn from the newest run back; "" is nothing to do, and a leading ! a failure
}

var routines = []routine{
	{"fix-tests", "", "0 2 * * *", "", 640, 0.9, []string{"", "", "Fixed a flaky test that depended on map order.", ""}},
	{"links", "Check the docs for dead links", "0 4 * * *", "", 190, 0.21, []string{
		"", "Fixed 3 dead links in the API guide. Each now points to the page that replaced it.", "", "", "All 412 links work, after one redirect was updated.",
	}},
	{"backup", "Back up the database", "30 1 * * *", "pg_dump -Fc shop -f backups/shop.dump", 48, 0, []string{
		"Dumped 41 tables, 1.8 GB", "Dumped 41 tables, 1.8 GB", "Dumped 41 tables, 1.7 GB", "!pg_dump: error: connection refused", "Dumped 40 tables, 1.7 GB",
	}},
	{"staging", "Staging health check", "0 * * * *", "curl -fsS https://staging.example.com/health", 1, 0, append(
		strings.Split(strings.Repeat("ok\n", 13)+"!curl: (22) The requested URL returned error: 502", "\n"), strings.Fields(strings.Repeat("ok ", 50))...,
	)},
	{"review", "Review the day’s commits", "0 18 * * *", "", 420, 0.74, []string{
		"One real bug in 9 commits: `applyCoupon` rounds before tax, so some totals are a cent too high.", "Nothing serious in 6 commits. Two new handlers lack tests.",
		"A migration drops an index that the order search still uses.", "",
	}},
	{"triage", "Triage new issues", "0 6,14 * * *", "", 260, 0.32, []string{
		"Labelled 7 issues and linked 2 duplicates. One checkout crash on Safari looks urgent.", "Labelled 3 issues. None is urgent.", "",
		"Labelled 5 issues, and asked for steps to reproduce on one.", "Labelled 2 issues.", "!The issue tracker answered 503 on every attempt.", "Labelled 4 issues.",
	}},
	{"brief", "Morning brief", "0 8 * * *", "", 95, 0.18, []string{
		"14 commits since yesterday, mostly on the new checkout. The payment retry change deserves a second look.", "A quiet day: 4 commits, all in the docs.",
		"11 commits. The search index moved to its own service.",
	}},
}

const fixedTests = `Two tests failed overnight. Both are fixed, and all 214 pass.\n\n` +
	`## What was wrong\n\n| Test | Cause |\n|---|---|\n| ~TestCartTotal~ | The discount was rounded before tax |\n| ~TestCouponExpiry~ | It compared local time with UTC |\n\n` +
	`## What changed\n\n- ~Total~ now rounds once, at the end.\n- Coupons expire at midnight UTC, as the docs say.\n\n` +
	`## Worth a look\n\nOrders placed since Tuesday may be one cent too high. I changed no stored orders.\n\nSTATUS: done`

const cartBefore = "package cart\n\n// Total is the amount due, in cents.\nfunc Total(c Cart) int {\n\tnet := round(c.Subtotal() * (1 - c.Discount))\n\treturn round(float64(net) * (1 + c.TaxRate))\n}\n"

// fillWeek gives a stopped home a history, and a present with something of every kind in it.
// It leaves the desktop program running, with its board open.
func fillWeek(desktop *desk.App, zone *time.Location, fixTakes time.Duration) {
	app := desktop.App
	app.Start()
	app.Write("code/shop/test.sh", "echo ok\n")
	shop := repository(app, "code/shop", "cart/total.go", cartBefore)
	app.Set("workspaces.shop", shop, "dailyBudget", "$10", "maxConcurrent", 8)
	for _, r := range routines[1:] { // the first has a script, below
		fields := task.Patch{"name": r.name, "title": r.title, "cron": r.cron, "prompt": r.title + ".", "workdir": "shop"}
		if r.command != "" {
			fields = with(shellTask(r.name, r.command), "title", r.title, "cron", r.cron)
		}
		app.Add(fields)
	}

	after := strings.NewReplacer("round(c.Subtotal() * (1 - c.Discount))", "c.Subtotal() * (1 - c.Discount)", "float64(net)", "net", "\n", `\n`).Replace(cartBefore)
	fix := strings.ReplaceAll("quota 34\nsay I will run the suite first.\ntool go test ./...\nsay Two tests fail. ~TestCartTotal~ is one cent off, so I will start with the rounding.\n"+
		"tool git log -3 --stat -- cart/total.go\ntool grep -rn round cart/\nwrite cart/total.go "+after+"\ntool go test ./cart\nsay The cart is fixed; the coupon test is next.\\n\\nSTATUS: continue\n---\n"+
		"sleep "+fixTakes.String()+"\ntool go test ./coupon -run Expiry -v\ntool go test ./...\nusage 0.86 148000\nsay "+fixedTests+"\n", "~", "`")
	app.Add(with(agentTask(app, "fix-tests", "# Fix failing tests\n\nRun the tests, and fix whatever broke overnight.", fix), "cron", "0 2 * * *", "workdir", "shop", "worktree", true, "check", "sh test.sh"))
	offline(app, func(tx *store.Tx) error { return addPast(tx, zone) })
	app.Start()

	update := "say 12 modules have newer versions.\ndeny WebFetch https://go.dev/doc/devel/release\nusage 0.12 21000\n" +
		"say I found 12 modules to update, but could not download them or read their release notes.\\n\\nSTATUS: blocked: the network is needed to download modules\n"
	app.Add(with(agentTask(app, "dependencies", "Update dependencies", update), "cron", "0 5 * * 1", "maxUnblocks", 0))
	app.Add(with(shellTask("site", `printf '\033[1mBuilding the site\033[0m\n'; for page in index guide api pricing changelog; do printf '\033[32m✓\033[0m %s.html \033[2m(4 kB)\033[0m\n' $page; done;`+
		`printf '\033[33mwarning\033[0m pricing.md:14: an image has no alt text\n5 pages built\n'`), "title", "Build the docs site", "every", "6h"))
	for _, name := range []string{"site", "dependencies", "fix-tests"} {
		rig.Do(app, ops.TaskRun, ops.RunRequest{Name: name})
		app.Wait(name)
	}

	app.Quit()
	desktop.Launch()
	app.Set("maxConcurrent", 1)
	app.Add(agentTask(app, "pagination", "Move the order list to cursor pagination", "say I will find every caller of the order list first.\ntool grep -rn ListOrders --include=*.go\n"+
		"say There are three callers. The export job depends on offsets, so it needs the most care.\ntool go build ./...\ntool go test ./orders/...\nhang\n"))
	app.WaitFor("pagination", task.Running, "")
	app.Add(with(agentTask(app, "refunds", "Add tests for partial refunds", "done"), "priority", 8, "difficulty", 2))
	app.Add(with(agentTask(app, "mailer", "Replace the deprecated mail client", "done"), "difficulty", 4))
	app.Add(with(agentTask(app, "notes", "Draft the release notes for 2.4", "done"), "priority", 3, "difficulty", 1))
	rig.Do(app, ops.TaskCreate, ops.NewTask{Assistant: true, Task: with(shellTask("prune", "docker image prune --force"), "title", "Prune old Docker images", "cron", "0 3 * * 0")})
}

// offline quits the scheduler and changes its database. The operations cannot make runs of
// several tasks in the order in which they would have happened.
func offline(app *rig.App, change func(*store.Tx) error) {
	app.Quit()
	db, err := store.Open(app.Home)
	if err != nil {
		app.T.Fatal(err)
	}
	defer db.Close()
	if err := db.Update(change); err != nil {
		app.T.Fatal(err)
	}
}

type pastRun struct {
	store.Run
	said string
}

// addPast stores the runs that the routines' schedules would have made.
func addPast(tx *store.Tx, zone *time.Location) error {
	var past []pastRun
	for _, r := range routines {
		t, err := tx.Task(r.name)
		if err != nil {
			return err
		}
		cron, err := schedule.ParseCron(r.cron)
		if err != nil {
			return err
		}
		var times []time.Time
		for at := cron.Next(time.Now().In(zone).AddDate(0, 0, -8)); time.Since(at) > 15*time.Minute; at = cron.Next(at) {
			times = append(times, at)
		}
		random := rand.New(rand.NewPCG(uint64(r.seconds), 1))
		for age, at := range slices.Backward(times) {
			run := r.runAt(at, r.reports[(len(times)-1-age)%len(r.reports)], 0.6+0.8*random.Float64())
			run.TaskKey = t.Key
			past = append(past, run)
		}
	}
	slices.SortFunc(past, func(a, b pastRun) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	for i := range past {
		run, details := &past[i].Run, store.Details{Output: past[i].said}
		if run.ID = int64(i + 1); run.IsAgent {
			details.Words = details.Output
		}
		tx.AddRun(run)
		tx.SaveDetails(run.ID, &details)
		tx.Spend(run.EndedAt, "", store.SpendingOf(&run.Run))
	}
	return nil
}

func (r routine) runAt(at time.Time, report string, effort float64) pastRun {
	said, failed := strings.CutPrefix(report, "!")
	start, isAgent := task.At(at), r.command == ""
	run := task.Run{State: task.Done, Trigger: task.BySchedule, ExitCode: new(0), Attempts: 1, Rounds: 1, ScheduledFor: start, QueuedAt: start, StartedAt: start}
	switch {
	case failed && isAgent:
		run.State, run.Reason, run.Message = task.Failed, task.ReasonBlocked, said
	case failed:
		run.State, run.Reason, run.ExitCode, run.Message = task.Failed, task.ReasonExit, new(1), "The command exited with code 1."
	case said == "":
		run.Reason, said, effort = task.ReasonNothing, "Nothing has changed since the last run.", effort/4
	default:
		run.Unread = isAgent && time.Since(at) < 16*time.Hour
	}
	if isAgent {
		run.Agent, run.CostUSD, run.Tokens = "claude", new(r.usd*effort), new(int64(r.usd*effort*170_000))
	}
	run.Summary, run.EndedAt = said, start.Add(time.Duration(float64(r.seconds)*effort*float64(time.Second)))
	return pastRun{store.Run{Run: run, Ticket: queue.Ticket{IsAgent: isAgent}}, said}
}
