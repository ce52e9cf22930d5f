//go:build linux

package copies

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// fill makes files of a kilobyte or so, thirty to a folder.
func (u *user) fill(folder string, files int) {
	for i := range files {
		u.Write(fmt.Sprintf("shop/%s/%d/%d/%d.js", folder, i/900, i/30, i), strings.Repeat(fmt.Sprintln("line", i), 100))
	}
}

// timeRun gives the time from saving a task to its agent's first command, and from there to the run's end.
func (u *user) timeRun(name string, fields task.Patch) (start, end time.Duration) {
	u.scripted("date +%s%N >~/began; echo " + name + " >" + name)
	fields["name"] = name
	began := time.Now()
	u.add(fields)
	u.ends(name, "done")
	ended := time.Now()
	nanos, _ := strconv.ParseInt(u.sh("cat ~/began"), 10, 64)
	return time.Unix(0, nanos).Sub(began), ended.Sub(time.Unix(0, nanos))
}

// medians repeats a measure, each time on a disk with nothing left to write.
func (u *user) medians(times int, measure func(i int) (time.Duration, time.Duration)) (first, second time.Duration) {
	var firsts, seconds []time.Duration
	for i := range times {
		u.tidy()
		u.sh("sync")
		a, b := measure(i)
		firsts, seconds = append(firsts, a), append(seconds, b)
	}
	slices.Sort(firsts)
	slices.Sort(seconds)
	return firsts[times/2].Round(time.Millisecond), seconds[times/2].Round(time.Millisecond)
}

func (u *user) kib(folders string) (sum float64) {
	for line := range strings.Lines(u.sh("du -sk " + folders)) {
		n, _ := strconv.ParseFloat(strings.Fields(line)[0], 64)
		sum += n
	}
	return sum
}

func BenchmarkCopies(b *testing.B) {
	for _, size := range []struct{ tracked, ignored int }{{300, 45_000}, {100_000, 0}} {
		u := newUser(b).serve()
		u.fill("src", size.tracked)
		u.fill("node_modules", size.ignored)
		u.sh("mkdir -p node_modules; echo node_modules >.gitignore; git config gc.auto 0; " + firstCommit + "; git gc -q")
		fmt.Printf("\n| %d tracked and %d ignored files | Until the agent starts | From its last command to the run's end |\n|---|---|---|\n", size.tracked, size.ignored)
		byHand, _ := u.medians(3, func(i int) (time.Duration, time.Duration) {
			began := time.Now()
			u.sh(fmt.Sprintf("git clone -q . ../hand%d; cp -a node_modules ../hand%[1]d", i))
			return time.Since(began), 0
		})
		fmt.Printf("| `git clone` and `cp -a` | %s | |\n", byHand)
		before := u.kib("~/.errand .git")
		for _, way := range []struct {
			name   string
			times  int
			fields task.Patch
		}{
			{"mounted", map[bool]int{true: 20, false: 3}[size.ignored > 0], task.Patch{}},
			{"plain", 3, task.Patch{"allow": []string{"command:true"}}},
			{"checkpoint", 5, task.Patch{"worktree": false}},
		} {
			start, end := u.medians(way.times, func(i int) (time.Duration, time.Duration) { return u.timeRun(fmt.Sprint(way.name, i), way.fields) })
			fmt.Printf("| %s | %s (%.1f× sooner) | %s |\n", way.name, start, float64(byHand)/float64(start), end)
			if u.tidy(); way.times == 20 {
				grown := u.kib("~/.errand .git") - before
				defer fmt.Printf("\nTwenty waiting results take %.1f MiB, %.2f%% of twenty copies.\n", grown/1024, 100*grown/(20*u.kib("../hand0")))
			}
		}
		began := time.Now()
		rig.Do(u.App, ops.RunDiff, ops.RunRef{Name: "mounted0"})
		fmt.Printf("| An ended run's diff | %s | |\n", time.Since(began).Round(100*time.Microsecond))
		u.Quit()
		_ = os.RemoveAll(filepath.Join(u.User, "shop"))
	}
}
