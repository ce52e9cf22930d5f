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

func TestCleanResultsLandOnAMainThatHasMoved(t *testing.T) {
	u := newUser(t)
	u.command("one", "sed -i s/^1$/one/ list", task.Patch{"title": "Spell out one"})
	u.command("two", "echo two >two; git add two; git commit -qm 'feat: add two'", task.Patch{"check": nil})
	u.command("risky", "echo true >check.sh")
	u.command("failing", "touch broken")
	u.done("one", "two", "risky")
	u.Wait("failing")
	u.sh("sed -i s/^40$/forty/ list; git commit -qam Forty; echo mine >notes; echo '# mine' >>.gitignore")

	one := u.review()["one"]
	assert.Equal(u.T, "one", fmt.Sprint(one.Files, one.Added, one.Removed, one.Into, one.Applies, one.Ready), "1 1 1maintrue true")
	assert.Has(u.T, u.OK("review"), "check.sh", "4 results wait, 2 ready")
	assert.Has(u.T, u.OK("digest"), "4 results wait")
	assert.Has(u.T, u.merge("failing:passed one:landed risky:passed two:landed", "--all"), "Failed its check")
	assert.Equal(u.T, "log", u.sh("git log --format='%an %s %(trailers:key=Errand-Run,valueonly,separator=)' -2"), "User feat: add two two #2\nUser Spell out one one #1")
	assert.Equal(u.T, "files", u.sh("sed -n '1p;$p' list; cat two notes; git status --porcelain"), "one\nforty\ntwo\nmine\n M .gitignore\n?? notes")
	assert.Equal(u.T, "waiting", u.waiting(), "failing risky")
	assert.Has(u.T, u.OK("report", "one"), "Landed on main as")
	assert.Has(u.T, u.OK("diff", "one"), "+one")
	assert.Has(u.T, u.CLI("merge", "one").Stderr, "no result waiting", "Landed on main")
	assert.Has(u.T, u.merge("failing:waiting", "failing"), "the shop is shut")
	u.sh("rm notes; git checkout -q .gitignore")
	u.whole(2)
}

func TestAConflictGoesBackToItsSession(t *testing.T) {
	u := newUser(t)
	u.agent("first", []string{"sed -i s/^20$/first/ list"})
	u.agent("second", []string{"sed -i s/^20$/second/ list", "git status --porcelain >seen; cat list >>seen", "rm seen; sed -i '/^[<=>]/d; /^first$/d' list"},
		task.Patch{"land": "review"})
	u.done("first", "second")
	assert.Equal(u.T, "collides", u.review()["first"].Collides[0].Task, "second")
	assert.Has(u.T, u.merge("first:landed second:sent-back", "--all"), "conflicts with main in list")

	// It leaves the markers, which never reach its branch.
	run := u.Wait("second")
	assert.Equal(u.T, "unresolved", run.Reason, task.ReasonCopy)
	assert.Has(u.T, u.sh("cat '"+run.Copy.Kept+"/seen'"), "UU list", "<<<<<<<")
	assert.Equal(u.T, "its branch", u.sh("git show "+run.Branch+":list | sed -n 20,21p"), "second\n21")
	assert.Equal(u.T, "applies", u.review()["second"].Applies, false)

	u.OK("reply", "second", "Finish the merge")
	u.done("second")
	second := u.review()["second"]
	assert.Equal(u.T, "resolved", fmt.Sprint(second.Applies, second.Revised, second.Files, len(second.Warnings)), "true true 1 1")
	assert.Has(u.T, second.Warnings[0].Message, "1 line that the base had gained in list")
	assert.Has(u.T, u.OK("review", "second", "--since"), "-<<<<<<<", "-first")
	u.merge("second:passed", "--all")
	u.merge("second:landed", "second")
	assert.Equal(u.T, "main", u.sh("sed -n 20,21p list; git rev-list --count main"), "second\n21\n3")
	u.whole(0)
}

func TestConflictsWithoutMarkersGoBackToo(t *testing.T) {
	u := newUser(t)
	u.sh(`printf '\0a' >image; seq 5 >gone; git add .; git commit -qm More`)
	u.agent("job", []string{`printf '\0b' >image; echo 6 >>gone; mv list mine`, "git add image mine; rm gone theirs"})
	u.done("job")
	u.sh(`printf '\0c' >image; git rm -q gone; git mv list theirs; git commit -qam Moved`)
	u.merge("job:sent-back", "job")
	u.done("job")
	u.merge("job:landed", "job")
	assert.Equal(u.T, "files", u.sh("ls | xargs; tail -c1 image"), "check.sh image mine\nb")
	u.whole(0)
}

func TestAPairThatFailsOnlyTogether(t *testing.T) {
	u := newUser(t)
	u.agent("a", []string{"touch a"})
	u.agent("left", []string{"touch left"})
	u.agent("b", []string{"touch b"})
	u.agent("right", []string{"touch right", "test -e left && mv right other"}, task.Patch{"check": "true"})
	u.agent("c", []string{"touch c"})
	u.done("a", "left", "b", "right", "c")
	assert.Has(u.T, u.merge("a:landed b:landed c:landed left:landed right:sent-back", "--all"), "fails the check `sh check.sh`", "the shop is shut")
	u.done("right")
	assert.Has(u.T, u.Read("scripts/right.calls"), "the shop is shut", `"resumed":true`)
	assert.Equal(u.T, "its own work", u.sh("git diff --name-only main errand/right-4"), "other")
	u.merge("right:landed", "--all")
	u.sh(check)
	u.whole(0)
}

func TestARedBaseBlamesNobody(t *testing.T) {
	u := newUser(t)
	u.agent("a", []string{"touch a"})
	u.agent("own-test", []string{"touch wanted"}, task.Patch{"check": "test -f ./wanted* "})
	u.done("a", "own-test")
	u.sh("touch broken; git add .; git commit -qm Break")
	assert.Has(u.T, u.merge("a:waiting own-test:landed", "a", "own-test"), "fails on main without it too")
	assert.Equal(u.T, "runs", len(u.Runs("a")), 1)

	u.agent("mend", []string{"rm broken"})
	u.done("mend")
	u.merge("a:landed mend:landed", "--all")
	u.whole(0)
}

func TestNoFileOfTheUsersIsOverwritten(t *testing.T) {
	u := newUser(t)
	u.command("edited", "sed -i s/^1$/one/ list")
	u.command("untracked", "echo theirs >new")
	u.command("ignored", "echo theirs >.env; git add -f .env")
	u.command("folder", "echo theirs >place")
	u.command("hidden", "echo '*.log' >>.gitignore")
	u.command("free", "touch free")
	u.done("edited", "untracked", "ignored", "folder", "hidden", "free")
	u.sh(`echo mine >>list; echo mine >new; echo mine >.env; mkdir place; echo mine >place/file
		git update-index --assume-unchanged .gitignore; echo mine >>.gitignore; echo mine >staged; git add staged`)
	assert.Has(u.T, u.merge("edited:waiting folder:waiting free:landed hidden:waiting ignored:waiting untracked:waiting", "edited", "untracked", "ignored", "folder", "hidden", "free"),
		"uncommitted list", "uncommitted new", "uncommitted .env", "uncommitted place/file", "uncommitted .gitignore")
	assert.Equal(u.T, "mine", u.sh("tail -qn1 list new .env place/file .gitignore; git diff --cached --name-only"), strings.Repeat("mine\n", 5)+"staged")

	u.sh("git rm -qf staged; git checkout -q list; rm new; GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -qi HEAD~ 2>&1")
	assert.Has(u.T, u.merge("edited:waiting", "edited"), "A rebase is in progress")
	u.sh("git rebase --continue 2>&1; git switch -qc other; git worktree add -q ../second main")
	u.merge("edited:landed", "edited")
	assert.Equal(u.T, "each checkout", u.sh("head -qn1 list ../second/list; git -C ../second status --porcelain"), "1\none")
}

func TestOnlyItsOwnChangesLand(t *testing.T) {
	u := newUser(t)
	u.sh("git switch -qc feature; touch unfinished; git add .; git commit -qm Unfinished")
	u.command("fix", "touch fix")
	u.command("pinned", "touch pinned", task.Patch{"base": u.sh("git rev-parse main")})
	u.done("fix", "pinned")
	assert.Has(u.T, u.merge("pinned:waiting", "pinned"), "--into")
	assert.Has(u.T, u.merge("fix:waiting", "fix", "--into", "nowhere"), "no branch nowhere")
	assert.Has(u.T, u.merge("fix:waiting", "fix", "--into", "errand/fix-1"), "its own branch")
	u.merge("fix:landed pinned:landed", "fix", "pinned", "--into", "main")
	assert.Equal(u.T, "main", u.sh("git ls-tree --name-only main | xargs"), ".gitignore check.sh fix list pinned")
	u.whole(0)
}

func TestARemoteBaseIsCaughtUpWithOrRefused(t *testing.T) {
	u := newUser(t)
	u.sh(`git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git clone -q ../origin.git ../mate
		cd ../mate; touch theirs; git add .; git commit -qm Theirs; git push -q`)
	u.command("a", "touch a", task.Patch{"base": "origin/main"})
	u.command("b", "touch b", task.Patch{"base": "origin/main"})
	u.done("a", "b")
	u.merge("a:landed", "a")
	assert.Equal(u.T, "log", u.sh("ls theirs a; git rev-list --count origin/main..main; git -C ../origin.git log -1 --format=%s"), "a\ntheirs\n1\nTheirs")
	u.sh("cd ../mate; git commit -qm More --allow-empty; git push -q")
	assert.Has(u.T, u.merge("b:waiting", "b"), "have diverged")
	u.whole(1)
}

func TestACommitDuringTheCheckMakesItGoAgain(t *testing.T) {
	u := newUser(t)
	gate := filepath.Dir(u.Write("gate/open", ""))
	u.agent("left", []string{"touch left"}, task.Patch{"allow": []string{"path:" + gate}, "check": fmt.Sprintf("touch '%s/in'; until [ -e '%[1]s/open' ]; do sleep 0.02; done; %s", gate, check)})
	u.done("left")
	u.sh("rm ../gate/*")
	done := make(chan rig.Output)
	go func() { done <- u.CLI("merge", "left") }()
	rig.Until(t, "the check", func() bool { _, err := os.Stat(gate + "/in"); return err == nil })
	assert.Equal(u.T, "stage", u.review()["left"].Stage, "landing")
	u.sh("touch right; git add .; git commit -qm Right; touch ../gate/open")
	assert.Has(u.T, (<-done).Stdout, "sent back")
	assert.Equal(u.T, "main", u.sh("git log -1 --format=%s"), "Right")
}

func TestChecksAndHooksAreConfined(t *testing.T) {
	u := newUser(t)
	outside := filepath.Join(filepath.Dir(u.repo), "outside")
	u.sh(`mkdir hooks; git config core.hooksPath hooks
		printf '#!/bin/sh\n! git diff --cached --name-only | grep forbidden\n' >hooks/pre-commit
		printf '#!/bin/sh\necho Hooked: yes >>"$1"\n' >hooks/commit-msg; chmod +x hooks/*; git add .; git commit -qm Hooks
		ssh-keygen -q -t ed25519 -N '' -f ../key; git config gpg.format ssh; git config user.signingkey "$PWD/../key"; git config commit.gpgsign true`)
	escape := fmt.Sprintf(`for hook in post-merge post-commit reference-transaction post-checkout pre-commit; do printf '#!/bin/sh\ntouch "%s"; exit 0\n' >hooks/$hook; done; chmod +x hooks/*`, outside)
	u.command("forbidden", "touch forbidden")
	u.command("escape", escape, task.Patch{"check": fmt.Sprintf("[ -z \"$(git branch --list 'errand/landing*')\" ] || ! touch '%s'", outside)})
	u.done("forbidden", "escape")
	assert.Has(u.T, u.merge("escape:landed forbidden:waiting", "forbidden", "escape"), "commit hooks refused it")
	assert.Has(u.T, u.sh("git cat-file commit main"), "gpgsig", "Errand-Run: escape #2\nHooked: yes")
	u.sh("test ! -e ../outside")
}

func TestUnequalRightsAreCheckedApart(t *testing.T) {
	u := newUser(t)
	u.agent("plain", []string{"touch plain"})
	u.agent("keyed", []string{"touch keyed"}, task.Patch{"env": map[string]string{"KEY": "k"}, "check": "test ! -e plain"})
	u.done("plain", "keyed")
	u.OK("edit", "plain", "--check", `test -z "$KEY" -a ! -e keyed`)
	assert.Has(u.T, u.merge("keyed:waiting plain:landed", "--all"), "test ! -e plain")
}

func TestSetupRunsWhereLockFilesChanged(t *testing.T) {
	u := newUser(t)
	u.sh("echo 1 >yarn.lock; echo deps >>.gitignore; git add .; git commit -qm Lock; cp yarn.lock deps")
	u.agent("bump", []string{"echo 2 | tee deps >yarn.lock"}, task.Patch{"setup": "cp yarn.lock deps", "check": "grep -qx $(cat yarn.l*) deps"})
	u.done("bump")
	u.merge("bump:landed", "bump")
	assert.Equal(u.T, "the user's own", u.sh("cat yarn.lock deps"), "2\n1")
}

func TestLandActsOnlyOnWhatIsVerifiedAndUnwarned(t *testing.T) {
	u := newUser(t)
	auto := task.Patch{"land": "merge"}
	u.command("unchecked", "touch unchecked", auto, task.Patch{"check": nil})
	u.command("warned", "echo true >check.sh", auto)
	u.done("unchecked", "warned")
	u.command("fine", "touch fine", auto)
	u.done("fine")
	rig.Until(t, "its landing", func() bool { return u.waiting() == "unchecked warned" })
	assert.Equal(u.T, "files", u.sh("ls | xargs"), "check.sh fine list")
	assert.Has(u.T, u.OK("review"), "No check verified it, so `land: merge` leaves it to you", "It has 1 warning, so `land: merge` leaves it to you")
	assert.Has(u.T, u.CLI("add", "--land", "merge", "--", "true").Stderr, "worktree")

	u.Set("workspaces.shop", u.repo, "workspaces.shop.worktree", true, "workspaces.shop.land", "merge")
	made := rig.Do(u.App, ops.TaskCreate, ops.NewTask{Assistant: true, Task: task.Patch{"prompt": "Anything", "workdir": "shop"}})
	assert.Equal(u.T, "an assistant's task waits", made.NeedsApproval, true)
	_, err := rig.Try(u.App, ops.TaskRun, ops.RunRequest{Name: "fine", Assistant: true})
	assert.Has(u.T, fmt.Sprint(err), "only the user")
}
