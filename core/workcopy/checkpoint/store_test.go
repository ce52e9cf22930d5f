//go:build unix

package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"errand/core/host"
	"errand/core/task"
)

func TestTheDiffIsTheRunsOwnWork(t *testing.T) {
	c := newCheckout(t, project+"echo staged >s.txt; git add s.txt")
	gitData := c.files(filepath.Join(c.root, ".git"))
	c.must(c.Before(t.Context(), 1, filepath.Join(c.root, "src")))
	c.sh("echo more >>a.txt; echo SECRET=2 >.env")
	c.must(c.Before(t.Context(), 1, c.root)) // as after a crash
	c.equal("while it runs", c.changed(), "a.txt+1-0")
	c.sh("rm notes.txt; mkdir -p new/deep; echo x >new/deep/x; echo x >new/x.log")
	c.must(c.After(t.Context(), 1))
	c.sh("echo later >>b.txt")
	c.must(c.After(t.Context(), 1))
	c.equal("afterwards", c.changed(), "a.txt+1-0 new/deep/x+1-0 notes.txt+0-1")
	c.equal("ignored", c.Describe(1).Ignored, "[.env new/x.log]")
	c.equal(".git", c.files(filepath.Join(c.root, ".git")), gitData)
	c.sh("rm -rf .git ./*")
	c.equal("without the checkout", c.changed(), "a.txt+1-0 new/deep/x+1-0 notes.txt+0-1")
}

func TestTheDiffReadsWellWhateverGitConverts(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, `printf '*.txt text eol=crlf\n*.big filter=pointer -diff\n' >.gitattributes; git config filter.pointer.clean cksum
printf 'one\r\ntwo\r\n' >a.txt; echo old >data.big; printf '\0a' >photo; echo x >kind; git add -A; git commit -qm first; cp -R . ../twin
printf '[diff]\nnoprefix=true\n[core]\nautocrlf=true\nattributesFile=~/attributes\n' >~/.gitconfig; echo '* -diff' >~/attributes`)
	c.run(`printf 'one\r\n2\r\n' >a.txt; echo new >data.big; printf '\0b' >photo; ln -sf a.txt kind; git commit -qam run`)
	c.equal("the files", c.changed(), "a.txt+1-1 data.big+1-1 kind+1-1 photo+0-0")
	diff, err := c.Diff(t.Context(), 1)
	c.must(err)
	c.must(os.WriteFile(filepath.Join(c.root, "../patch"), []byte(diff.Patch), 0o600))
	c.equal("applied", c.sh("cd ../twin; rm -rf .git ~/.gitconfig; git apply --exclude=photo ../patch; cat a.txt data.big; readlink kind"), "one\r\n2\r\nnew\na.txt")
}

func TestAFolderOfIgnoredFilesIsNotItselfIgnored(t *testing.T) {
	lower(t)
	limits.ignoredEntries = 1
	c := newCheckout(t, project+"mkdir -p app/web/build; touch app/web/build/1 app/web/build/2")
	c.run("echo x >app/web/new")
	c.equal("the diff", c.changed(), "app/web/new+1-0")
	c.equal("not held", c.Describe(1).NotHeld, "[app/web/build/]")
}

func TestASubmoduleIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib`)
	pinned := c.sh("git rev-parse HEAD:lib")
	c.run("cd lib; echo x >a.txt; git commit -qam inner; cd ..; git commit -qm outer lib")
	c.equal("not held", c.undo().NotHeld, "[lib/]")
	c.equal("the commit that is pinned", c.sh("git rev-parse HEAD:lib :lib; cat lib/a.txt"), pinned+"\n"+pinned+"\nx")
}

func TestOnlyACheckoutGetsACheckpoint(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project)
	c.Home = host.Home(filepath.Join(c.root, ".errand"))
	c.must(os.MkdirAll(c.Home.Work("task"), 0o700))
	for _, folder := range []string{c.Home.Work("task"), filepath.Dir(c.root)} {
		c.must(c.Before(t.Context(), 1, folder))
		c.must(c.After(t.Context(), 1))
		c.equal(folder, c.Describe(1), "<nil>")
	}
	c.run("echo x >x")
	c.equal("with the home in the checkout", c.changed(), "x+1-0")
}

// fails checks that neither the diff nor undo passes a checkpoint off as good.
func (c checkout) fails(naming string) {
	c.Helper()
	_, diffErr := c.Diff(c.Context(), 1)
	_, undoErr := c.try(Undoing{})
	for _, err := range []error{diffErr, undoErr} {
		if refused, ok := errors.AsType[*task.Error](err); !ok || !strings.Contains(refused.Message, naming) {
			c.Fatalf("got %v, and not a refusal with %q", err, naming)
		}
	}
}

func TestAFailedCheckpointSaysSo(t *testing.T) {
	for name, c := range map[string]struct {
		lower         func()
		before, agent string
		naming        string
	}{
		"too slow":         {func() { limits.time = 0 }, "", "", "before the run failed: it took longer than"},
		"too many":         {func() { limits.entries = 3 }, "", "", "more than 3 files"},
		"too many after":   {func() { limits.entries = 10 }, "", "touch 1 2 3 4 5", "after the run failed"},
		"a broken index":   {func() {}, "echo junk >.git/index", "rm .git/index", "before the run failed"},
		"a moved checkout": {func() {}, "", "cd ..; mv repo real; ln -s real repo", "replaced by a link"},
		"a damaged mirror": {func() {}, "", "rm a.txt; m=../home/checkpoints/runs/1/mirror; tr 1 2 <$m >../m; cat ../m >$m", "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			lower(t)
			c.lower()
			repo := newCheckout(t, project+c.before)
			repo.must(repo.Before(t.Context(), 1, repo.root))
			repo.sh(c.agent)
			repo.must(repo.Before(t.Context(), 1, repo.root))
			repo.must(repo.After(t.Context(), 1))
			repo.fails(c.naming)
		})
	}
}

func TestACheckpointThatWasStoppedIsTakenAgain(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	c.equal("before", c.Before(stopped, 1, c.root), context.Canceled)
	c.equal("described", c.Describe(1), "<nil>")
	c.must(c.Before(t.Context(), 1, c.root))
	c.sh("echo x >x")
	c.equal("after", c.After(stopped, 1), context.Canceled)
	c.must(c.After(t.Context(), 1))
	c.equal("the diff", c.changed(), "x+1-0")
}

func TestTheSmallestFilesAreHeldFirst(t *testing.T) {
	lower(t)
	limits.checkout, limits.allIgnored = 200, 20
	c := newCheckout(t, project+"seq 100 >long; seq 20 >long.log")
	c.run("")
	c.equal("not held", c.Describe(1).NotHeld, "[long long.log]")
	c.equal("anything to undo", []bool{c.Describe(1).Undoable, c.undo().Nothing}, "[false true]")
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	lower(t)
	limits.tick = 0
	c := newCheckout(t, project)
	c.run("touch -r notes.txt ../time; echo NOTES >notes.txt; touch -r ../time notes.txt")
	c.equal("the diff", c.changed(), "notes.txt+1-1")
}

func TestCheckpointsStayWithinTheirLimits(t *testing.T) {
	lower(t)
	c := newCheckout(t, project+"seq 20000 >long")
	size := func() string { return c.sh("find ../home -type f -size +50k | wc -l | tr -d ' '") }
	c.run("echo x >x")
	c.must(c.Before(t.Context(), 2, c.root))
	c.equal("a second checkpoint adds nothing", c.sh("find ../home -type f -size +200k"), "")

	c.Trim(t.Context(), time.Now().Add(limits.mirrorAge+time.Hour))
	c.equal("the live run's link to the mirror", size(), "1")
	c.sh("rm long")
	c.must(c.After(t.Context(), 2))
	c.equal("run 1 without the mirror", c.changed(), "x+1-0")

	limits.home = 100
	c.must(os.Chtimes(filepath.Join(c.folder(1), summaryFile), time.Time{}, time.Now().Add(-time.Hour)))
	c.Trim(t.Context(), time.Now())
	c.fails("to make room")
	c.equal("the newest stays", c.Describe(2).Problem, "")

	c.Trim(t.Context(), time.Now().Add(limits.age+time.Hour))
	c.equal("expired", c.Describe(2).Problem+" "+size(), "its checkpoint expired after 30 days 0")
	c.Forget(1)
	c.Forget(2)
	c.fails("has no checkpoint")
	c.equal("left over", c.sh("find ../home -type f"), "")
}

func TestAnEmptyGitFolderIsNoRepository(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"mkdir src/.git")
	c.run("echo x >src/new; mkdir more; touch more/.git; echo x >more/new")
	c.equal("the diff", c.changed(), "more/new+1-0 src/new+1-0")
}

func TestAnIgnoredFolderThatGrewLargeIsNotHalfDeleted(t *testing.T) {
	lower(t)
	limits.ignoredEntries = 3
	c := newCheckout(t, project+"mkdir build; echo mine >build/kept")
	c.run("cd build; rm kept; mkdir small large; touch small/1 large/1 large/2 large/3 large/4")
	c.equal("not held", c.Describe(1).NotHeld, "[build/]")
	c.equal("undone", c.undo().Files, "[{build/kept restore}]")
}

func TestAFullCheckoutStillHasRoomForTheRunsChanges(t *testing.T) {
	lower(t)
	limits.checkout, limits.tick = 500, 0
	c := newCheckout(t, project+"seq 100 >fits; seq 101 >too-long")
	c.run("seq 50 >new")
	c.equal("the diff", c.changed(), "new+50-0")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, project+"mkfifo pipe; chmod 0 notes.txt")
	c.run("echo x >x")
	want := "[notes.txt]"
	if os.Getuid() == 0 {
		want = "[]"
	}
	c.equal("not held", c.Describe(1).NotHeld, want)
	c.equal("undone", c.undo().Files, "[{x delete}]")
}
