//go:build linux

package workcopy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/core/host"
	"errand/core/ops"
	"errand/core/sandbox"
	"errand/core/task"
)

// shop is a user with a checkout, and an Errand home.
type shop struct {
	Store
	t          *testing.T
	user, repo string
	mount      bool
	runs       int64
}

func newShop(t *testing.T) *shop {
	t.Helper()
	user := filepath.Join(t.TempDir(), "the user")
	s := &shop{t: t, user: user, repo: filepath.Join(user, "shop")}
	s.Store = Store{Home: host.Home(filepath.Join(user, ".errand")), Env: []string{"PATH=/usr/bin:/bin", "HOME=" + user}}
	if err := os.MkdirAll(s.repo, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sandbox.RemoveTree(user) })
	s.sh(`git config --global user.name User; git config --global user.email user@localhost; git config --global protocol.file.allow always
		git config --global init.defaultBranch main; git init -q; mkdir src; seq 30 >src/a; echo b >b; printf '.env\ndeps/\n*.out\ndist/\n' >.gitignore
		git add .; git commit -qm first; echo secret >.env; mkdir deps dist; echo old >dist/app; cd deps; seq 501 | xargs touch; echo lib >lib`)
	return s
}

// bothWays runs a test with the copy mounted, and with a plain one.
func bothWays(t *testing.T, test func(*testing.T, *shop)) {
	t.Parallel()
	for way, mount := range map[string]bool{"mounted": true, "plain": false} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.mount = mount
			test(t, s)
		})
	}
}

func (s *shop) exec(dir string, start []string, line string) string {
	s.t.Helper()
	argv := append(slices.Clip(start), "sh", "-ec", line)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sh runs a line as the user, in their checkout.
func (s *shop) sh(line string) string { s.t.Helper(); return s.exec(s.repo, nil, line) }

// in runs a line as the run, in its copy.
func (s *shop) in(c *Copy, line string) string {
	s.t.Helper()
	place, err := s.Place(c)
	s.must(err)
	start, err := place.View.Enter(c.Folder(), s.Env)
	s.must(err)
	return s.exec(filepath.Join(c.Path, c.Inside), start, line)
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) nextRun() *task.Run {
	s.runs++
	return &task.Run{ID: s.runs, Task: "fix", Title: "Fix it"}
}

func (s *shop) try(planned *Copy, o Options) (*Copy, error) {
	if o.Confined, o.Mount = true, s.mount; o.Folder == "" {
		o.Folder = s.repo
	}
	c, err := s.Prepare(s.t.Context(), *planned, o)
	return &c, err
}

func (s *shop) plan() *Copy { return Plan(s.Home, s.nextRun(), "task-id") }

func (s *shop) start(o Options) *Copy {
	s.t.Helper()
	c, err := s.try(s.plan(), o)
	s.must(err)
	assert.Equal(s.t, "mounted", c.Mounted, s.mount)
	return c
}

func (s *shop) reply(earlier *Copy) *Copy {
	s.t.Helper()
	c, err := s.try(earlier.Reply(s.Home, s.nextRun()), Options{})
	s.must(err)
	return c
}

// end runs a last line in the copy, and closes it.
func (s *shop) end(c *Copy, line string) *Copy {
	s.t.Helper()
	s.in(c, line)
	closed, err := s.Close(s.t.Context(), *c)
	s.must(err)
	s.must(s.Release(&closed))
	return &closed
}

// work is a whole run, which must lose nothing.
func (s *shop) work(line string) *Copy {
	s.t.Helper()
	return s.whole(s.end(s.start(Options{}), line))
}

func (s *shop) whole(c *Copy) *Copy {
	s.t.Helper()
	if c.State != Closed || c.Lost != "" || exists(c.Path) {
		s.t.Fatalf("the copy is %s: %s", c.State, c.Lost)
	}
	return c
}

func (s *shop) diff(c *Copy) ops.Diff {
	s.t.Helper()
	diff, err := s.Diff(s.t.Context(), c, &task.Run{})
	s.must(err)
	return diff
}

// changed names the files in a run's diff.
func (s *shop) changed(c *Copy) string {
	s.t.Helper()
	var names []string
	for _, file := range s.diff(c).Files {
		names = append(names, file.Path)
	}
	return strings.Join(names, " ")
}

// state is all that the user has, apart from Errand's branches and new objects.
func (s *shop) state() string {
	return s.sh(`git for-each-ref | grep -v refs/heads/errand/; git stash list; git fsck --no-dangling --no-progress
		find . -path ./.git -prune -o -type f -print0 | sort -z | xargs -0 cat .git/config .git/index .git/HEAD | cksum; find . -path ./.git -prune -o -print | sort | cksum`)
}
