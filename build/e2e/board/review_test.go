//go:build linux

package board

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/desk"
)

// tourReview calls visit on each screen of a home that fillNight has filled, and leaves it as it was.
func (u *user) tourReview(visit func(name string)) {
	u.click("nav-today")
	u.sees("to-review", "6")
	visit("night")
	u.click("to-review", "result-coupons")
	u.sees("report", "percentage")
	u.Find(".line .is-name")
	visit("review")

	u.Keys("s]]]]]" + desk.Enter + desk.Down + "c")
	u.At(desk.ID("comment")).Type("Round this down.")
	visit("review-comment")
	u.click("delete-comment", "result-flaky")
	u.Keys("s")
	u.sees("result-warning")
	u.gone("loading")
	visit("review-warning")
	u.click("result-currency")
	u.sees("conflicts", "shop/cart.py")
	u.gone("loading")
	visit("review-conflict")
}

// reading waits until the pane shows a result.
func (u *user) reading(title string) {
	u.t.Helper()
	u.sees("result-title", title)
}

// stepTo goes down the list to a result. Those that come back from their agents change places.
func (u *user) stepTo(task string) {
	u.t.Helper()
	u.Find(desk.ID("result-"+task) + "[data-stage=waiting]")
	u.Keys(desk.Home)
	u.until("the result of "+task, func() bool {
		if u.Count(desk.ID("result-"+task)+"[aria-selected=true]") == 1 {
			return true
		}
		u.Keys("j")
		return false
	})
}

func (u *user) outcome(task, outcome string) {
	u.t.Helper()
	u.Find(desk.ID("outcome-"+task) + "[data-outcome=" + outcome + "]")
}

func TestANightIsReviewedByKeyboard(t *testing.T) {
	t.Parallel()
	d := desk.Start(t, desk.Options{NoPanel: true, NoNotifications: true})
	app := d.NewApp()
	addOrigin := app.SignInGH(http.NewServeMux())
	app.Launch()
	u := &user{app.Page(), t, app, d}
	u.watchForFaults()
	u.loadAxe()
	shop := fillNight(app.App)
	shell(app.App, shop, addOrigin)
	onMain := func() []string { return strings.Fields(shell(app.App, shop, "git ls-tree -r --name-only main")) }
	u.tourReview(u.audit)

	u.Keys(desk.Home)
	u.reading("coupons")
	u.sees("check", "sh check.sh", "passed")
	u.sees("diff", "<img src=coupon.png>", "binary, 4 B", "lock file", "ordinary file → executable")
	u.Gone(".diff img")

	// What is typed stays with its result, and no letter of it is a shortcut.
	u.Keys("]]]]]" + desk.Enter + desk.Down + "c")
	u.sees("comment")
	u.Keys("Make it Decimal." + desk.Escape + "rAnd add Notes." + desk.Escape + "j")
	u.reading("flaky")
	u.Keys("w")
	u.FindText("[data-cursor]", "mark.skip")
	u.Keys("D")
	u.reading("dollars")
	u.outcome("flaky", "discarded")
	u.Keys("U")
	u.reading("flaky")
	u.Keys("D")
	u.gone("result-flaky")
	u.Keys(desk.Home)
	u.sees("comments", "cart.py:8")
	u.Chord(desk.Control, desk.Enter)
	u.reading("dollars")
	u.outcome("coupons", "sent-back")
	app.Wait("coupons")
	_, told, _ := strings.Cut(read(t, app.User, "scripts/coupons.calls"), "\n")
	for _, want := range []string{"And add Notes.", "shop/cart.py, removed line 8", "Make it Decimal.", `"resumed":true`} {
		if !strings.Contains(told, want) {
			t.Errorf("the agent's second call lacks %s: %s", want, told)
		}
	}

	// The conflict goes back, and so does the second of the pair. Which that is depends on the order of landing.
	u.Keys("MM")
	u.reading("stock")
	u.outcome("currency", "sent-back")
	u.outcome("orders", "landed")
	u.Keys("M")
	u.outcome("stock", "sent-back")
	u.sees("result-currency", "Revised")
	u.sees("result-stock", "Revised")
	u.stepTo("stock")
	u.sees("check-output", "two migrations have the number 0002")
	u.shoot("review-sent-back")
	u.audit("outcomes")

	u.stepTo("coupons")
	u.Keys("v")
	u.sees("diff", "1 file", "+Coupons are rounded down.")
	u.gone("comments")
	u.Keys("P")
	u.outcome("coupons", "proposed")
	u.click("result-coupons")
	u.sees("findings", "/acme/shop/pull/7")
	u.gone("progress")
	u.shoot("review-proposed")
	shell(app.App, shop, "git -C ../host/shop.git cat-file -e errand/coupons-1:NOTES.md")

	app.OK("edit", "coupons", "--check", "sleep 600")
	u.sees("check", "was not run")
	u.Keys("M")
	u.click("result-coupons")
	u.sees("action-stop")
	u.shoot("review-merging")
	u.Keys("S")
	u.outcome("coupons", "waiting")
	u.Keys("M")
	u.click("result-coupons")
	u.sees("action-stop")
	u.Keys("U")
	u.outcome("coupons", "waiting")
	u.sees("progress", "Its merge was stopped")
	app.OK("edit", "coupons", "--check", "sh check.sh")
	u.Keys("M")
	u.outcome("coupons", "landed")
	u.stepTo("currency")
	u.sees("result-warning", "that the base had gained")
	u.shoot("review-resolved")
	u.Keys("M")
	u.outcome("currency", "landed")
	u.sees("merge-all", "1")
	u.Keys("A")
	u.reading("front page")
	u.Keys("M")
	u.sees("into")
	u.shoot("review-into")
	u.Keys("main" + desk.Enter)
	u.sees("empty", "Nothing waits")
	u.sees("tally", "5 merged")
	u.shoot("review-done")
	if files := onMain(); !slices.Contains(files, "0003-stock.sql") || !slices.Contains(files, "NOTES.md") {
		t.Errorf("main has %s", files)
	}
	shell(app.App, shop, "sh check.sh; grep USD shop/cart.py")

	u.open("stock")
	u.click("tab-changes", "undo-fate", "confirm")
	u.sees("fate", "Reverted")
	u.shoot("review-fate")
	if slices.Contains(onMain(), "0003-stock.sql") {
		t.Error("the merge was not undone")
	}
	var faults []string
	if u.Script(&faults, "return faults"); len(faults) > 0 {
		t.Errorf("the page had errors: %q", faults)
	}
}
