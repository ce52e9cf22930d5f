//go:build unix

package checkpoint

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// mischief is a script of random edits and git commands, any of which may fail.
func mischief(r *rand.Rand, count int) string {
	paths := []string{"a.txt", "b.txt", "notes.txt", ".env", "src", "src/main.c", "src/x.log", "new", "new/x", "build/o", ".gitignore"}
	acts := []string{
		"rm -rf P; echo N >P", "test -L P || echo N >>P", "rm -rf P", "rm -rf P; mkdir -p P", "rm -rf P; ln -s N P", "chmod 750 P", "mv P moved-N",
		"git add -f P", "git add -A", "git rm -r --cached P", "git commit -m N", "git commit -am N", "git commit --amend -am N", "git reset --hard", "git reset --soft HEAD~",
		"git reset --hard HEAD~", "git clean -fdx", "git stash -u", "git stash pop", "git checkout -b bN", "git checkout main", "git checkout --detach", "git gc --prune=now",
	}
	script := "set +e\n"
	for range count {
		script += strings.NewReplacer("P", paths[r.IntN(len(paths))], "N", strconv.Itoa(r.IntN(1e6))).Replace(acts[r.IntN(len(acts))]) + "\n"
	}
	return script + "true"
}

func TestAnyRunCanBeTakenBack(t *testing.T) {
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 26, 106, 122, 175} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 0))
			user, agent := mischief(r, 6), mischief(r, 10)
			t.Log(user, "\n\n", agent)
			c := newCheckout(t, project+user)
			before := c.state()
			c.run(agent)
			after := c.state()
			c.changed()
			for _, want := range []string{before, after, before} {
				c.undo()
				c.equal("the checkout", c.state(), want)
			}
		})
	}
}

// BenchmarkCheckpoint has 100,000 tracked files of about 1 KB, of which a run changes ten.
func BenchmarkCheckpoint(b *testing.B) {
	c := newCheckout(b, `awk 'BEGIN {
	print "commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0"
	for (i = 0; i < 100000; i++) printf "M 100644 inline p%d/d%d/f%d\ndata 1000\n%0999d\n", i / 2000, i / 20, i, i
}' | git fast-import --quiet; git reset -q --hard`)
	time.Sleep(limits.tick) // files that have just been written are read every time
	var run int64
	before := func() {
		run++
		c.must(c.Before(b.Context(), run, c.root))
	}
	work := func() {
		before()
		c.sh("for n in 0 1 2 3 4 5 6 7 8 9; do echo $$ >>p0/d0/f$n; done; git commit -qm run p0/d0")
	}
	after := func() { c.must(c.After(b.Context(), run)) }
	for _, part := range []struct {
		name         string
		ready, timed func()
	}{
		{"first", func() { c.must(os.RemoveAll(string(c.Home))) }, before},
		{"later", func() {}, before},
		{"after", work, after},
		{"diff", func() {}, func() {
			diff, err := c.Diff(b.Context(), run)
			c.equal("changed", fmt.Sprint(len(diff.Files), err), "10 <nil>")
		}},
		{"undo", func() {}, func() {
			done, err := c.Undo(b.Context(), Undoing{Run: run, Idle: func(string) error { return nil }})
			c.equal("undone", fmt.Sprint(len(done.Files), err), "10 <nil>")
		}},
	} {
		b.Run(part.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				part.ready()
				b.StartTimer()
				part.timed()
				c.equal("problem", c.Describe(run).Problem, "")
			}
		})
	}
}
