//go:build linux

package bench_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

// shop is a repository with results.
type shop struct {
	*doors
	repo  string
	tasks int
}

func newRepository(b *testing.B, a *rig.App, files int) *shop {
	s := &shop{doors: &doors{App: a, b: b}}
	for i := range files {
		s.Write(fmt.Sprintf("shop/src/%d/%d/%d.js", i/900, i/30, i), strings.Repeat(fmt.Sprintln("line", i), 100))
	}
	s.repo = filepath.Join(s.User, "shop")
	s.sh(`git config --global user.name User; git config --global user.email user@localhost; git config --global gc.auto 0; git init -qb main
		for i in 0 1 2 3 4; do seq 400 >shared-$i; done; git add .; git commit -qm Start; git gc -q`)
	return s
}

func newShop(b *testing.B, files int) *shop {
	s := newRepository(b, rig.New(b), files)
	s.start()
	s.Set("max-concurrent", 4)
	return s
}

func (s *shop) start() {
	s.Start()
	s.token = rig.Do(s.App, ops.AppToken, ops.TokenRequest{}).Token
}

func (s *shop) sh(line string) {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = s.repo, s.Env
	run(s.b, cmd)
}

// leave makes results. The check is given afterwards, so that making them does not wait for it.
func (s *shop) leave(count int, check string, work func(i int) string) (names []string) {
	for range count {
		s.tasks++
		names = append(names, fmt.Sprint("job-", s.tasks))
		s.Add(task.Patch{"name": names[len(names)-1], "shell": true, "command": []string{work(s.tasks)}, "workdir": s.repo, "worktree": true})
	}
	for _, name := range names {
		if run := s.Wait(name); run.State != task.Done {
			s.b.Fatal(run.Report)
		}
		s.OK("edit", name, "--check", check)
	}
	s.settle()
	return names
}

// settle waits until the copies are deleted and written off.
func (s *shop) settle() {
	s.op("review.list", "")
	s.sh(`while [ -n "$(ls -A "$ERRAND_HOME/trash")" ]; do sleep 0.1; done; sync`)
}

func newFile(i int) string { return fmt.Sprintf("seq %d >new-%[1]d", i) }

func once(call func()) time.Duration {
	start := time.Now()
	call()
	return time.Since(start)
}

// BenchmarkLanding times review and merge.
func BenchmarkLanding(b *testing.B) {
	t := newTable("Landing")
	b.Run("twenty", func(b *testing.B) {
		s := newShop(b, 1000)
		apart := s.leave(20, "sleep 2", newFile)
		s.sh("git commit -qm Moved --allow-empty")
		each := once(func() {
			for _, name := range apart {
				s.cli("merge " + name)
			}
		})
		s.leave(20, "sleep 2", newFile)
		s.sh("git commit -qm Moved --allow-empty")
		all := once(func() { s.cli("merge --all") })
		s.sh("test $(ls new-* | wc -l) = 40")
		t.set("20 results with a 2 s check, one by one", "Time", ms(each))
		t.set("20 results with a 2 s check, `merge --all`", "Time", fmt.Sprintf("%s (%.1f× faster)", ms(all), each.Seconds()/all.Seconds()))
	})
	b.Run("review", func(b *testing.B) {
		s := newShop(b, 100)
		// Half of them also edit one of five shared files, in pairs on the same line. They start from ten commits.
		for range 10 {
			s.leave(20, "true", func(i int) string {
				return newFile(i) + []string{fmt.Sprintf("; sed -i '%ds/$/ %d/' shared-%d", 10+i/20*10, i, i/2%5), ""}[i%2]
			})
			s.sh("date +%N >moved; git add .; git commit -qm Moved")
		}
		for _, door := range []struct {
			name string
			list func()
		}{{"`errand review`", func() { s.cli("review") }}, {"HTTP `review.list`", func() { s.op("review.list", "") }}} {
			s.Quit()
			s.start()
			t.set(door.name+", 200 results, first after a start", "Time", ms(once(door.list)))
			t.set(door.name+", again", "Time", ms(timed(door.list)))
			s.sh("date +%N >moved; git commit -qam Moved")
			t.set(door.name+", after a commit to another file", "Time", ms(once(door.list)))
			s.sh("for name in shared-*; do echo more >>$name; done; git commit -qam Moved")
			t.set(door.name+", after a commit to files that 100 of them change", "Time", ms(once(door.list)))
		}
		results, collisions := rig.Do(s.App, ops.ReviewList, ops.None{}).Results, 0
		for _, r := range results {
			collisions += len(r.Collides)
		}
		if len(results) != 200 || collisions == 0 {
			b.Fatalf("%d results, with %d collisions", len(results), collisions)
		}
	})
	b.Run("large", func(b *testing.B) {
		s := newShop(b, 100_000)
		name := s.leave(1, "true", newFile)[0]
		s.sh("date +%N >moved; git add moved; git commit -qm Moved")
		t.set("100,000 files: `errand review`", "Time", ms(once(func() { s.cli("review") })))
		t.set("100,000 files: `errand merge`", "Time", ms(once(func() { s.cli("merge " + name) })))
		s.settle()
		t.set("100,000 files: `errand undo`", "Time", ms(once(func() { s.cli("undo " + name) })))
		t.set("100,000 files: `git worktree add`, to compare", "Time", ms(once(func() { s.sh("git worktree add -q ../other") })))
	})
	t.print()
}
