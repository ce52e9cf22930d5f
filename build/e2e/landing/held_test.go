//go:build linux

package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
)

func TestAVersionThatWasNotShownIsLeftAlone(t *testing.T) {
	u := newUser(t)
	u.agent("job", []string{"touch seen", "touch unseen"})
	u.done("job")
	shown := func() ops.ResultRef {
		r := u.review()["job"]
		return ops.ResultRef{RunRef: ops.RunRef{Run: r.Run}, Version: r.Version}
	}
	leftAlone := func(ref ops.ResultRef) {
		choice := ops.Choice{Results: []ops.ResultRef{ref}}
		for _, done := range []ops.Landings{
			rig.Do(u.App, ops.ReviewMerge, ops.Merge{Choice: choice}), rig.Do(u.App, ops.ReviewPR, ops.PullRequest{ResultRef: ref}), rig.Do(u.App, ops.ReviewDiscard, choice),
		} {
			assert.Has(u.T, done.Results[0].Outcome+done.Results[0].Message, "waiting", "look at it again")
		}
	}
	before := shown()
	u.OK("reply", "job", "More")
	u.done("job")
	leftAlone(before)
	before = shown()
	u.sh("git switch -q errand/job-1; touch more; git add .; git commit -qm More; git switch -q main")
	leftAlone(before)

	u.OK("edit", "job", "--check", "test -e more")
	edited := u.review()["job"]
	assert.Has(u.T, fmt.Sprint(edited.CheckIsNew, edited.Warnings), "true", "more, which its check names")
	assert.Equal(u.T, "outcome", rig.Do(u.App, ops.ReviewMerge, ops.Merge{Choice: ops.Choice{Results: []ops.ResultRef{shown()}}}).Results[0].Outcome, "landed")
}

func TestAFollowerThatLandsByItselfWaitsForItsLeader(t *testing.T) {
	u := newUser(t)
	u.Set("channels.log.command", "cat >>told", "channels.log.digest", "08:00")
	u.OK("pause", "--all")
	u.command("write", "echo draft >page; touch scratch")
	u.command("tidy", "rm scratch", task.Patch{"after": []string{"write"}, "land": "merge"}) // on main alone that changes nothing
	u.OK("resume", "--all")
	u.done("write", "tidy")
	assert.Has(u.T, u.review()["tidy"].Note.Message, "acts once the result of write")
	rig.Until(t, "the channel to be told", func() bool { return strings.Contains(u.Read("told"), "acts once") })
	u.merge("write:landed", "write")
	rig.Until(t, "its landing", func() bool { return u.waiting() == "" })
	assert.Equal(u.T, "files", u.sh("ls | xargs"), "check.sh list page")
	assert.Equal(u.T, "notices", strings.Count(u.Read("told"), "acts once"), 1)
}

func TestAMergeIsStoppedByCtrlCOrByDeletingItsTask(t *testing.T) {
	u := newUser(t)
	gate := filepath.Dir(u.Write("gate/open", ""))
	gated := task.Patch{"allow": []string{"path:" + gate}, "check": fmt.Sprintf("touch '%s/in'; until [ -e '%[1]s/open' ]; do sleep 0.02; done", gate)}
	u.agent("job", []string{"touch job"}, gated)
	u.done("job")
	during := func(meanwhile func(cli *os.Process)) string {
		u.sh("rm ../gate/*")
		var said strings.Builder
		cmd := u.Command("merge", "job")
		cmd.Stdout = &said
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		rig.Until(t, "the check", func() bool { _, err := os.Stat(gate + "/in"); return err == nil })
		meanwhile(cmd.Process)
		assert.Equal(u.T, "exit", fmt.Sprint(cmd.Wait()), "exit status 1")
		return said.String()
	}
	assert.Has(u.T, during(func(cli *os.Process) { _ = cli.Signal(os.Interrupt) }), "Its merge was stopped")
	assert.Equal(u.T, "trials", u.sh("ls ../.errand/trials"), "")
	assert.Has(u.T, during(func(*os.Process) {
		u.OK("rm", "job", "--yes")
		u.Write("gate/open", "")
	}), "stays on the branch errand/job-1")
	assert.Equal(u.T, "commits", u.sh("git rev-list --count main"), "1")
	u.whole(1)
}

func TestSubmodulesFollowALanding(t *testing.T) {
	u := newUser(t)
	u.sh(`git config --global protocol.file.allow always; git init -qb main ../lib; echo 1 >../lib/version; git -C ../lib add .; git -C ../lib commit -qm One
		git submodule -q add ../lib lib; git commit -qm Lib; echo 2 >../lib/version; git -C ../lib commit -qam Two`)
	u.command("bump", "git -C lib pull -q origin main", task.Patch{"check": nil})
	u.done("bump")
	u.merge("bump:landed", "bump")
	assert.Equal(u.T, "landed", u.sh("cat lib/version; git status --porcelain"), "2")
	u.OK("undo", "bump")
	assert.Equal(u.T, "reverted", u.sh("cat lib/version; git status --porcelain"), "1")

	u.command("again", "git -C lib pull -q origin main")
	u.done("again")
	u.sh("echo mine >lib/version")
	assert.Has(u.T, u.merge("again:landed", "again"), "The submodule lib", "git submodule update")
	assert.Equal(u.T, "mine", u.sh("cat lib/version"), "mine")
}

func TestAResultOutlivesTheWorktreeThatItWasMadeIn(t *testing.T) {
	u := newUser(t)
	u.sh("git worktree add -qb feature ../linked")
	u.command("job", "touch job", task.Patch{"workdir": filepath.Join(u.User, "linked")})
	u.done("job")
	assert.Equal(u.T, "into", u.review()["job"].Into, "feature")
	u.sh("git worktree remove ../linked")
	u.merge("job:landed", "job")
	u.sh("git cat-file -e feature:job")
	u.whole(0)
}
