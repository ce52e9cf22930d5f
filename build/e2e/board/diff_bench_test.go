//go:build linux

package board

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"errand/build/e2e/desk"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

const coloured = `document.querySelector(".line.added .is-string")`

// scrolling moves the diff by 60 px a frame, and gives the time that each frame took.
const scrolling = `return (async () => {
	const frames = [];
	for (let last = await new Promise(requestAnimationFrame); frames.length < 200; ) {
		$(arguments[0]).scrollTop += 60;
		const now = await new Promise(requestAnimationFrame);
		frames.push(now - last);
		last = now;
	}
	return $(arguments[0]).scrollTop > 6000 ? frames : [];
})()`

// BenchmarkBoardDiff times a diff of 50,000 changed lines from the click until it is painted: in a run's
// Changes tab, and in the Review view of a new window, with the frames of scrolling through that.
// It reports medians in milliseconds. Run it with -benchtime 1x.
func BenchmarkBoardDiff(b *testing.B) {
	for _, files := range []int{1, 1000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			d := desk.Start(b, desk.Options{})
			app := d.NewApp()
			app.Launch()
			s := &session{user{app.Page(), b, app, d}, map[string][]float64{}}
			repo := repository(app.App, "large", "README", "Large\n")
			shell(app.App, repo, fmt.Sprintf(`for n in $(seq %d); do mkdir -p part$((n / 20)); seq %d | sed "s/.*/\ttotal& := price(items[&], \"file $n\") \/\/ before tax\n\tuse(total&)/" >part$((n / 20))/file$n.go; done
				git add -A; %s Fill`, files, 25_000/files, commitAll))
			app.Add(task.Patch{"name": "large", "command": "sed -i s/price/cost/ part*/*.go", "shell": true, "workdir": repo, "worktree": true})
			app.Wait("large")
			s.Script(nil, stopwatch)
			for b.Loop() {
				s.open("large")
				for range 7 {
					s.click("tab-task")
					s.time("changes", `$("tab-changes").click()`, coloured)
				}
				// A new window has no diff at hand.
				for range 3 {
					app.CloseWindow()
					rig.Do(app.App, ops.AppShow, ops.Place{View: "queue"})
					s.Page = app.Page()
					s.sees("slots")
					s.Script(nil, stopwatch)
					time.Sleep(time.Second)
					s.time("review", `$("nav-review").click()`, coloured)
				}
				var frames []float64
				s.Script(&frames, scrolling, "diff")
				if len(frames) == 0 {
					b.Fatal("the diff did not scroll")
				}
				slices.Sort(frames)
				s.record("review-frame", frames[len(frames)/2])
				s.record("review-frame-p95", frames[len(frames)*95/100])
			}
			b.ReportMetric(0, "ns/op")
			for name, times := range s.times {
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2], name+"-ms")
			}
		})
	}
}
