//go:build linux

package copies

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"errand/build/e2e/assert"
	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
	"errand/core/ops"
	"errand/core/task"
	"errand/core/taskfile"
)

const firstCommit = "git add -A; git commit -qm Start"

func (u *user) appears(name string) {
	u.T.Helper()
	rig.Until(u.T, name, func() bool { _, err := os.Stat(filepath.Join(u.User, name)); return err == nil })
}

// tidy waits until no copy, and no ref that one needs, is left.
func (u *user) tidy() {
	u.T.Helper()
	rig.Until(u.T, "the copies to go", func() bool {
		return u.sh("git for-each-ref refs/errand; cd ~/.errand; find worktrees copies trash -mindepth 1 2>/dev/null || true") == ""
	})
}

func TestSlowPreparationShowsAndCanBeEnded(t *testing.T) {
	u := newUser(t).serve()
	u.sh("echo 'README filter=slow' >.gitattributes; " + firstCommit + "; git config filter.slow.smudge 'until [ -e ~/go ]; do sleep 0.05; done; cat'")
	u.Set("max-concurrent", 4)
	for name, timeout := range map[string]string{"stopped": "1h", "late": "2s", "cut": "1h"} {
		u.add(task.Patch{"name": name, "command": "touch new", "timeout": timeout})
	}
	rig.Until(t, "progress", func() bool { return strings.Contains(u.OK("report", "stopped"), "Checking out main") })
	u.add(task.Patch{"name": "other", "command": "true", "worktree": false})
	u.ends("other", "done")
	u.OK("stop", "stopped")
	assert.Equal(u.T, "rounds", u.ends("stopped", "stopped user").Rounds, 0)
	assert.Has(u.T, u.ends("late", "failed timeout").Message, "being prepared")

	u.Kill()
	u.Write("go", "")
	u.Start()
	assert.Equal(u.T, "after a restart", u.changed(u.ends("cut", "done").ID), "new")
	u.tidy()
}

func TestALockedFilterFailsTheRunByName(t *testing.T) {
	u := newUser(t).serve()
	u.sh("git-crypt init 2>/dev/null; echo 'key filter=git-crypt' >.gitattributes; echo open >key; " + firstCommit)
	u.scripted("cat key >seen; echo new >>key")
	u.add(nil)
	branch := u.ends("job", "done").Branch
	assert.Equal(u.T, "on the branch", u.sh("git show "+branch+":seen; git show "+branch+":key | grep -ac GITCRYPT; git cat-file --filters "+branch+":key"), "open\n1\nopen\nnew")
	u.sh("rm -r .git/git-crypt")
	u.OK("run", "job")
	assert.Has(u.T, u.ends("job", "failed copy").Message, "filter git-crypt failed")
}

func TestSetup(t *testing.T) {
	u := newUser(t).serve()
	var downloads atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { downloads.Add(1) }))
	defer registry.Close()
	u.sh(firstCommit)
	u.scripted("cp installed work")
	u.add(task.Patch{"setup": "echo ready >installed; echo more >>README; curl -sSf " + registry.URL + " && ! touch ~/outside", "check": "! curl -s " + registry.URL})
	first := u.ends("job", "done verified")
	assert.Equal(u.T, "the run's work", u.changed(first.ID), "work")

	u.OK("reply", "job", "Again")
	reply := u.ends("job", "failed setup")
	assert.Has(u.T, reply.Report, "no network", "curl:")
	assert.Equal(u.T, "downloads, and the reply's rounds and work", [3]any{downloads.Load(), reply.Rounds, u.changed(reply.ID)}, [3]any{int32(1), 0, ""})
	assert.Equal(u.T, "calls of the agent", u.sh("wc -l <~/script.calls"), "1")

	u.OK("edit", "job", "--only-if", "false")
	u.OK("run", "job")
	assert.Equal(u.T, "rounds behind a closed gate", len(u.ends("job", "skipped gate").RoundList), 1)
	u.tidy()
}

func TestWorkSurvivesWhateverEndsTheRun(t *testing.T) {
	u := newUser(t).serve()
	u.sh(firstCommit)
	for _, name := range []string{"stopped", "deleted"} { // between two rounds
		u.scripted("echo half >"+name, "limit 1h")
		u.add(task.Patch{"name": name, "every": "1d"})
		u.OK("run", name)
		u.WaitFor(name, task.Pending, task.ReasonLimit)
		assert.Has(u.T, u.OK("diff", name), "+half")
		u.OK(map[string]string{"stopped": "stop", "deleted": "rm"}[name], name)
	}
	assert.Equal(u.T, "the stopped run's", u.changed(u.ends("stopped", "stopped user").ID), "stopped")
	u.tidy()
	assert.Equal(u.T, "the deleted task's", u.sh("git show $(git branch --list 'errand/deleted-*'):deleted"), "half")

	u.add(task.Patch{"command": "echo late >late; touch ~/began; until [ -e ~/go ]; do sleep 0.05; done"})
	u.appears("began")
	u.Kill()
	u.Write("go", "")
	u.Start()
	assert.Equal(u.T, "after a crash", u.changed(u.ends("job", "done").ID), "late")

	u.add(task.Patch{"name": "stash", "command": "echo hidden >README; git stash -q"})
	kept := u.ends("stash", "failed copy").Copy.Kept
	u.OK("rm", "stash")
	assert.Has(u.T, u.CLI("doctor").Stdout, "Errand uses", kept)
	assert.Equal(u.T, "in the kept folder", u.sh("git -C "+kept+" show stash:README; rm -rf "+kept), "hidden")
	u.OK("rm", "job")
	u.tidy()
}

func TestADiffAppliesByteForByte(t *testing.T) {
	u := newUser(t).serve()
	u.sh(firstCommit)
	u.add(task.Patch{"command": `printf 'caf\351\r\n' >menu`})
	branch := u.ends("job", "done").Branch
	u.sh(u.Program + " diff job | git apply 2>/dev/null; git show " + branch + ":menu | cmp - menu")
}

func TestAGrantedPushReachesTheUsersRemote(t *testing.T) {
	u := newUser(t)
	u.sh(firstCommit + "; git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin main")
	u.useCLI("claude")
	u.add(task.Patch{"allow": []string{"command:git push"}, "base": "origin/main"},
		mock.Shell("echo new >new; git add new; git commit -qm New"), mock.Shell("git push origin HEAD"), mock.Done("Pushed."))
	run := u.ends("job", "done")
	assert.Equal(u.T, "on the remote, and in the diff", u.sh("git -C ../origin.git show "+run.Branch+":new")+u.changed(run.ID), "newnew")
	assert.Has(u.T, run.Report, "origin/main at "+u.sh("git rev-parse --short=7 main"), "A plain copy")
}

func TestTheMorningBriefSeesWhatWasNotFetched(t *testing.T) {
	u := newUser(t).serve()
	u.sh(firstCommit + "; git clone -q . ../origin; git remote add origin ../origin; git -C ../origin commit -q --allow-empty -m Overnight")
	file, err := os.ReadFile(filepath.Join(rig.Root(), "assets/templates/morning-brief.md"))
	if err != nil {
		t.Fatal(err)
	}
	fields, err := taskfile.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	u.scripted("git log --branches --remotes --format=%s >~/read")
	fields["worktree"] = false
	u.add(fields)
	u.OK("run", "job")
	u.ends("job", "done")
	assert.Has(u.T, u.sh("cat ~/read"), "Overnight")
}

func TestAnUnconfinedRunImportsItsOwnCode(t *testing.T) {
	u := newUser(t)
	u.Env = append(u.Env, "PATH="+u.User+"/env/bin:"+u.repo+"/tools:/usr/bin:/bin")
	u.sh(`mkdir -p src/shop flat/till tools; echo 'word = "theirs"' | tee src/shop/__init__.py >flat/till/__init__.py; echo __pycache__ >.gitignore
		printf '#!/bin/sh\necho theirs\n' >tools/say; chmod +x tools/say; python3 -m venv --system-site-packages --without-pip ~/env
		for name in shop till; do printf '[project]\nname = "%s"\nversion = "1"\n' $name >$([ $name = shop ] || echo flat/)pyproject.toml; done; echo '*.egg-info' >>.gitignore
		python -m pip install -q --no-index --no-build-isolation -e . -e flat; ` + firstCommit)
	u.serve().add(task.Patch{"command": `sed -i s/theirs/own/ src/shop/*.py flat/till/*.py tools/say; say; python -c 'import shop, till; print(shop.word, till.word)'`})
	assert.Equal(u.T, "found", u.ends("job", "done").Output, "own\nown own\n")
}

func TestAGrantedFolderInTheCheckoutIsTheRealOne(t *testing.T) {
	u := newUser(t)
	u.sh(firstCommit)
	u.useCLI("claude")
	u.add(task.Patch{"allow": []string{"path:~/shop/reports"}}, mock.Shell("echo today >~/shop/reports/daily"), mock.Shell("echo x >~/shop/README"), mock.Done("Written."))
	assert.Equal(u.T, "changed", u.changed(u.ends("job", "done").ID), "")
	assert.Equal(u.T, "in the checkout", u.sh("cat reports/daily README"), "today\nA shop.")
}

func TestLargeIgnoredFilesOutlastASkipButNotTheNextWork(t *testing.T) {
	u := newUser(t).serve()
	u.sh("echo '*.iso' >.gitignore; " + firstCommit)
	u.add(task.Patch{"command": "truncate -s 11M disk.iso", "onlyIf": "test ! -e ~/closed"})
	first := ops.RunRef{Run: u.ends("job", "done").ID}
	for _, next := range [][2]string{{"touch ~/closed", "skipped gate"}, {"rm ~/closed", "done"}} {
		u.sh(next[0])
		u.OK("run", "job")
		u.ends("job", next[1])
		assert.Equal(u.T, "kept after "+next[1], rig.Do(u.App, ops.RunGet, first).Copy.Ignored[0].Kept != "", next[1] != "done")
	}
}
