//go:build linux

package manual_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
)

var shots = flag.String("shots", "", "save a screenshot of each step of the guide in this folder")

// The guide's steps again, by the labels that its "On the board" lines give in bold.
func TestGuideOnTheBoard(t *testing.T) {
	r := newReader(t, guideScript...)
	r.Start()
	r.Set("port", 0)
	r.Quit()
	d := desk.Start(t, desk.Options{NoPanel: true, NoNotifications: true})
	app := d.Take(r.App)
	app.Launch()
	page := app.Page()

	var labels []string
	for _, line := range regexp.MustCompile(`(?s)On the board: .*?\n\n`).FindAllString(rig.Page(t, guidePage), -1) {
		for _, bold := range regexp.MustCompile(`\*\*(.*?)\*\*`).FindAllStringSubmatch(line, -1) {
			labels = append(labels, bold[1])
		}
	}
	next := func(id string) {
		t.Helper()
		// Not with the pointer, which misses when a live update moves its target.
		page.Until(`[...document.querySelectorAll(arguments[0])].some((e) => !e.disabled &&
			[e, ...e.labels ?? []].some((e) => (e.ariaLabel + e.textContent).includes(arguments[1])) && (e.click(), true))`, desk.ID(id), labels[0])
		labels = labels[1:]
	}
	sees := func(id, text string) {
		t.Helper()
		page.FindText(desk.ID(id), text)
		if *shots != "" {
			d.Run("sleep", "1") // for the screen to catch up with the page
			d.Screenshot(filepath.Join(*shots, "guide-"+id+".png"))
		}
	}

	sees("agents-found", "Claude Code")
	next("new-task")
	page.Find(desk.ID("field-prompt")).Fill("Add a test for the riskiest code that has none")
	page.Find(desk.ID("field-workdir")).Fill(r.User + "/project")
	next("offer-check")
	next("when-cron")
	page.Find(desk.ID("field-cron")).Fill("every day at 2am")
	sees("preview", "Daily at 02:00")
	next("field-worktree")
	next("save")
	sees("plan", "Daily at 02:00")

	next("nav-tasks")
	page.Find("[role=option]").Click()
	next("action-run")
	sees("outcome", "verified")
	next("tab-transcript")
	sees("transcript", "Refunds are tested now.")

	next("nav-review")
	sees("diff", "refund.test.js")
	page.Find(".line i[data-new]").Click()
	page.Find(desk.ID("comment")).Type("Cover the empty case too")
	sees("comments", "refund.test.js")
	next("reply-send")
	sees("report", "So is an empty cart.")
	if !slices.ContainsFunc(r.model.Requests(), func(request string) bool { return strings.Contains(request, "Cover the empty case too") }) {
		t.Error("the comment did not reach the model")
	}

	next("action-merge")
	sees("tally", "1 merged")
	r.hasTheGuidesChange()
	if len(labels) > 0 {
		t.Errorf("the guide also names %q", labels)
	}
}
