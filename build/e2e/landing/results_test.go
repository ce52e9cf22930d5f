//go:build linux

package landing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/store"
	"errand/core/task"
)

func TestDiscardAndMergeCanBeUndone(t *testing.T) {
	u := newUser(t)
	u.command("job", "sed -i s/^1$/one/ list; touch new")
	u.done("job")
	u.sh("git switch -q errand/job-1")
	assert.Has(u.T, u.CLI("discard", "job").Stdout, "is checked out")
	u.sh("git switch -q main")
	u.OK("discard", "job")
	assert.Equal(u.T, "waiting", u.waiting(), "")
	u.whole(0)
	u.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
	u.OK("undo", "job")
	u.merge("job:landed", "job")

	u.sh("sed -i s/^40$/forty/ list; git commit -qam Forty; echo mine >new")
	assert.Has(u.T, u.CLI("undo", "job").Stderr, "uncommitted new")
	u.sh("git checkout -q new")
	assert.Has(u.T, u.OK("undo", "job", "--dry-run"), "delete", "new")
	u.OK("undo", "job")
	assert.Equal(u.T, "reverted", u.sh("git log -1 --format=%s | cut -c-6; sed -n '1p;$p' list; ls | xargs"), "Revert\n1\nforty\ncheck.sh list")
	u.OK("undo", "job")
	assert.Equal(u.T, "back again", u.sh("head -1 list; git rev-list --count main"), "one\n5")
	u.sh("sed -i s/^one$/uno/ list; git commit -qam Uno")
	assert.Has(u.T, u.CLI("undo", "job").Stderr, "build on it in list")
	u.whole(0)
}

func TestADiscardIsKeptForThirtyDays(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"recent", "old"} {
		u.command(name, "touch "+name)
		u.done(name)
		u.OK("discard", name)
	}
	u.Quit()
	db, err := store.Open(u.Home)
	if err != nil {
		t.Fatal(err)
	}
	for run, age := range map[int64]time.Duration{1: 29 * 24 * time.Hour, 2: 31 * 24 * time.Hour} {
		row, _ := db.ResultOf(run)
		row.At = row.At.Add(-age)
		assert.Equal(u.T, "stored", db.Update(func(tx *store.Tx) error { tx.SaveResult(*row); return tx.Err() }), nil)
	}
	db.Close()
	u.Start()
	rig.Until(t, "the expiry", func() bool { return strings.Contains(u.OK("report", "old"), "more than 30 days ago") })
	assert.Has(u.T, u.CLI("undo", "old").Stderr, "more than 30 days ago")
	u.OK("undo", "recent")
	assert.Equal(u.T, "left", u.waiting()+u.sh("git for-each-ref refs/errand"), "recent")
}

func TestWhatTheUserDoesByHandIsNoticed(t *testing.T) {
	u := newUser(t)
	for i, name := range []string{"merged", "squashed", "deleted", "amended", "rebased"} {
		u.command(name, fmt.Sprintf("sed -i s/^%d$/%s/ list", 1+8*i, name))
		u.done(name)
	}
	assert.Equal(u.T, "waiting", u.waiting(), "amended deleted merged rebased squashed")
	u.sh(`git merge -q --no-ff --no-edit errand/merged-1; git merge -q --squash errand/squashed-2; git commit -qm Squash
		sed -i s/squashed/reworded/ list; git commit -qam Reword; git branch -qD errand/deleted-3
		git switch -q errand/amended-4; touch more; git add .; git commit -qm More
		git rebase -q main errand/rebased-5; git switch -q main`)
	results := u.review()
	assert.Equal(u.T, "waiting", u.waiting(), "amended rebased")
	assert.Equal(u.T, "sizes", fmt.Sprint(results["amended"].Files, results["rebased"].Added), "2 1")
	u.merge("amended:landed rebased:landed", "--all")
	assert.Equal(u.T, "list", u.sh("grep '[a-z]' list | xargs; ls more"), "merged reworded amended rebased\nmore")

	assert.Has(u.T, u.CLI("undo", "merged").Stderr, "in main already")
	u.sh("git reset -q --hard $(git rev-list --max-parents=0 main)")
	u.OK("undo", "merged")
	u.merge("merged:landed", "merged")
}

func TestAResultOutlivesPruningAndItsTwinReplacesIt(t *testing.T) {
	u := newUser(t)
	u.Set("keep-runs", 1)
	u.agent("nightly", []string{"cp ~/today answer"}, task.Patch{"cron": "0 3 1 1 *"})
	for _, today := range []string{"a", "b", "b", "c"} {
		u.Write("today", today)
		u.OK("run", "nightly", "--wait")
		u.OK("digest")
		rig.Do(u.App, ops.RunMarkRead, ops.ReadMark{All: true})
	}
	u.OK("archive", "nightly")
	assert.Has(u.T, u.CLI("merge", "nightly").Stderr, "3 results waiting, from the runs 1, 3, 4")
	assert.Has(u.T, u.Read(".errand/runs/4/1/rules.md"), "still waits for the user's review", "errand/nightly-1")
	u.merge("nightly:landed", "nightly", "--run", "1")
	assert.Equal(u.T, "answer", u.sh("cat answer"), "a")
	u.whole(2)
}

func TestAFollowerBuildsOnItsLeader(t *testing.T) {
	u := newUser(t)
	u.OK("pause", "--all")
	u.agent("write", []string{"echo draft >page"})
	u.agent("polish", []string{"grep draft page && echo polished >page"}, task.Patch{"after": []string{"write"}})
	u.command("publish", "cp page public", task.Patch{"after": []string{"polish"}})
	u.OK("resume", "--all")
	u.done("write", "polish")
	rig.Until(t, "the question", func() bool { return u.Task("publish").NeedsApproval })
	assert.Has(u.T, u.Runs("publish")[0].Message, "code that polish wrote")
	u.OK("approve", "publish")
	u.done("publish")

	results := u.review()
	assert.Equal(u.T, "follows", results["polish"].Follows, results["write"].Run)
	assert.Equal(u.T, "its own work", results["publish"].Files, 1)
	assert.Equal(u.T, "applies after its leader", results["polish"].Applies, true)
	assert.Has(u.T, u.merge("polish:waiting", "polish"), "result of write")
	u.OK("discard", "write")
	assert.Equal(u.T, "flag", u.review()["polish"].Warnings[0].Kind, "leader")
	assert.Equal(u.T, "ready behind a flagged leader", u.review()["publish"].Ready, false)
	u.merge("polish:passed publish:passed", "--all")
	u.OK("undo", "write")
	u.merge("polish:landed publish:landed write:landed", "publish", "polish", "write")
	assert.Equal(u.T, "log", u.sh("cat public; git log -3 --format='%(trailers:key=Errand-Run,valueonly,separator=)' | cut -d' ' -f1 | xargs"), "polished\npublish polish write")
	u.whole(0)
}

func TestALeaderThatGoesBackSetsNoFollowerOffAgain(t *testing.T) {
	u := newUser(t)
	u.OK("pause", "--all")
	u.agent("lead", []string{"sed -i s/^1$/lead/ list; echo a >page", "sed -i '/^[<=>]/d' list"})
	u.agent("next", []string{"echo b >>page"}, task.Patch{"after": []string{"lead"}})
	u.OK("resume", "--all")
	u.done("lead", "next")
	u.sh("sed -i s/^1$/mine/ list; git commit -qam Mine")
	u.merge("lead:sent-back next:waiting", "--all")
	u.done("lead")
	assert.Equal(u.T, "runs", len(u.Runs("next")), 1)
	u.merge("lead:landed next:landed", "--all")
	assert.Equal(u.T, "page", u.sh("cat page"), "a\nb")

	// Nor is its success new to a follower that waits for another task too.
	u.command("other", "true", task.Patch{"every": "365d"})
	u.OK("edit", "next", "--after", "lead", "--after", "other")
	u.OK("run", "other", "--wait")
	assert.Has(u.T, u.WaitFor("next", task.Pending, task.ReasonAfter).Message, "lead")
}

func TestAReplyAfterLandingStartsFromTheBranch(t *testing.T) {
	u := newUser(t)
	u.agent("job", []string{"echo one >page", "cat page later >both"})
	u.done("job")
	u.merge("job:landed", "job")
	u.sh("echo two >later; git add .; git commit -qm Later")
	u.OK("reply", "job", "Go on")
	u.done("job")
	assert.Equal(u.T, "files", u.review()["job"].Files, 1)
	u.merge("job:landed", "job")
	assert.Equal(u.T, "both", u.sh("cat both"), "one\ntwo")
	u.whole(0)
}

func TestDealingWithAResultMarksItsRunAsRead(t *testing.T) {
	h := newHost(t)
	for _, name := range []string{"merged", "proposed", "left"} {
		h.command(name, "touch "+name)
	}
	h.command("discarded", "touch discarded; false")
	h.command("unasked", "touch unasked", task.Patch{"land": "merge"})
	h.done("merged", "proposed", "left", "unasked")
	h.Wait("discarded")
	rig.Until(t, "the unasked merge", func() bool { return h.waiting() == "discarded left merged proposed" })
	standing := func() string {
		var unread []string
		for _, run := range rig.Do(h.App, ops.RunList, ops.RunQuery{Unread: true}).Runs {
			unread = append(unread, run.Task)
		}
		slices.Sort(unread)
		return fmt.Sprint(unread, rig.Do(h.App, ops.AppStatus, ops.None{}).NeedsYou)
	}
	assert.Equal(t, "unread, and needing the user", standing(), "[discarded left merged proposed unasked] 1")
	h.OK("merge", "merged")
	h.OK("pr", "proposed")
	h.OK("discard", "discarded")
	assert.Equal(t, "afterwards", standing(), "[left unasked] 0")
}
