//go:build linux

package board

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

var huge = flag.Bool("huge", false, "also measure a home of 100,000 tasks and 1,000,000 runs")

// stopwatch gives the page a way to time an action until its result has been painted.
const stopwatch = `
window.$ = (id) => document.querySelector("[data-testid='" + id + "']");
window.type = (id, text) => { $(id).value = text; $(id).dispatchEvent(new Event("input", { bubbles: true })); };
window.listed = () => document.querySelector(".view [role=listbox][aria-busy=false] [role=option]");
window.answered = (part) => {
	let asked = false;
	return () => {
		const busy = document.querySelector(".view " + part + "[aria-busy=true]");
		asked ||= busy;
		return asked && !busy;
	};
};
window.painted = (holds) => new Promise((resolve) => {
	const look = () => {
		if (!holds()) return;
		observer.disconnect();
		requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
	};
	const observer = new MutationObserver(look);
	observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
	look();
});`

// BenchmarkBoard times what a user waits for, in the real window, and reports medians in
// milliseconds. Run it with -benchtime 1x.
func BenchmarkBoard(b *testing.B) {
	sizes := []int{10, 10_000}
	if *huge {
		sizes = append(sizes, 100_000)
	}
	for _, tasks := range sizes {
		b.Run(fmt.Sprint(tasks, "-tasks"), func(b *testing.B) {
			d := desk.Start(b, desk.Options{})
			app := d.NewApp()
			rig.Seed(b, app.Home, tasks, 10*tasks)
			s := &session{user{t: b, app: app, desktop: d}, map[string][]float64{}}
			for b.Loop() {
				s.openings()
				s.browse(tasks)
				s.create()
				s.bigLog()
				app.Quit()
			}
			b.ReportMetric(0, "ns/op")
			for name, times := range s.times {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2], name+"-ms")
			}
		})
	}
}

type session struct {
	user
	times map[string][]float64
}

func (s *session) record(name string, ms float64) { s.times[name] = append(s.times[name], ms) }

// time runs a statement in the page, and records how long it takes until an expression holds on screen.
func (s *session) time(name, action, shown string) {
	time.Sleep(150 * time.Millisecond) // a user's pause, in which the last action's echoes end
	var ms float64
	s.Script(&ms, "const began = Date.now(); "+action+"; return painted(() => "+shown+").then((at) => at - began)")
	s.record(name, ms)
}

// openings times a click on the tray icon, five times as the program's first and five times later.
func (s *session) openings() {
	open := func(name string) {
		time.Sleep(time.Second)
		// The clock is read between moving onto the icon and pressing it.
		began, err := strconv.ParseFloat(s.desktop.Run("xdotool", strings.Fields("mousemove 15 15 exec --sync --args 2 date +%s%3N mousedown 1 mouseup 1")...), 64)
		if err != nil {
			s.t.Fatal(err)
		}
		time.Sleep(1500 * time.Millisecond) // attaching WebDriver would compete for the processor
		s.Page = s.app.Page()
		s.Until(`performance.getEntriesByName("usable").length`)
		var at float64
		s.Script(&at, `return Date.now() - performance.now() + performance.getEntriesByName("usable")[0].startTime`)
		s.record(name, at-began)
	}
	for i := range 5 {
		if i > 0 {
			s.app.Quit()
		}
		s.app.Launch("--hidden")
		s.desktop.Wait("the tray icon", s.desktop.IconShown)
		open("first-open")
		s.app.CloseWindow()
		open("later-open")
	}
	s.Script(nil, stopwatch)
}

func (s *session) search(name, word, meanwhile string) {
	s.time(name, fmt.Sprintf(`const whole = answered(""); type("search", %q); %s`, word, meanwhile), `whole()`)
}

func (s *session) browse(tasks int) {
	for i, word := range []string{"review", "flaky tests", "b", "database", "task-7", "links", "release", "api", "zzz"} {
		s.time("view-history", `$("nav-history").click()`, `$("view-history") && listed() && document.querySelector(".bars span")`)
		const timeList = `window.listTook = painted(answered("[role=listbox]")).then((at) => at - began)`
		s.search("search-history-charts", word, timeList)
		var listTook float64
		s.Script(&listTook, `return window.listTook`)
		s.record("search-history", listTook)
		s.Script(nil, `type("search", "")`)
		s.time("view-queue", `$("nav-queue").click()`, `$("slots")`)
		s.time("view-settings", `$("nav-settings").click()`, `$("setting-theme")`)
		s.time("view-today", `$("nav-today").click()`, `$("timeline")`)
		s.time("view-tasks", `$("nav-tasks").click()`, `$("view-tasks") && listed()`)
		s.search("search-tasks", word, "")
		s.Script(nil, `type("search", "")`)

		name := fmt.Sprint("task-", tasks-i)
		s.sees("task-" + name)
		s.time("open-task", fmt.Sprintf(`$("task-%s").click()`, name), fmt.Sprintf(`document.querySelector("[data-task='%s']")`, name))

		title := fmt.Sprint("Renamed at ", time.Now().UnixNano())
		s.Script(nil, fmt.Sprintf(`window.shown = painted(() => $("task-%s").textContent.includes(%q))`, name, title))
		time.Sleep(150 * time.Millisecond)
		began := time.Now()
		rig.Do(s.app.App, ops.TaskUpdate, ops.TaskChange{Name: name, Task: task.Patch{"title": title}})
		var at float64
		s.Script(&at, "return shown")
		s.record("change", at-float64(began.UnixMilli()))
	}
}

func (s *session) create() {
	for i := range 7 {
		title := fmt.Sprint("Made by the benchmark ", i)
		s.time("open-editor", `$("new-task").click()`, `$("field-prompt")`)
		s.fill("field-prompt", title)
		s.click("when-every")
		s.time("create", `$("save").click()`, fmt.Sprintf(`$("detail-title")?.textContent == %q && listed()?.textContent.includes(%[1]q)`, title))
	}
}

func (s *session) bigLog() {
	name := s.app.Add(task.Patch{"command": "yes 'one of very many lines in a log that is fifty megabytes long' | head -c 52428800; echo; echo the end", "shell": true}).Name
	s.app.Wait(name)
	s.click("task-" + name)
	s.Find("[data-task='" + name + "']")
	for range 7 {
		s.click("tab-task")
		s.time("log-50MB", `$("tab-log").click()`, `$("log")?.textContent.endsWith("the end\n")`)
	}
}
