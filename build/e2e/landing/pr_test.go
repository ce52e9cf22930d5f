//go:build linux

package landing

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"errand/build/e2e/assert"
	"errand/build/e2e/rig"
	"errand/core/task"
)

func TestAPullRequestIsOneCommitOnOneBranch(t *testing.T) {
	h := newHost(t)
	h.with(func() { h.requests = []pullRequest{{"open", "stranger", "errand/job-1", "main", "Theirs", "Theirs"}} })
	h.sh(`git config push.default matching; git config push.followTags true; git config push.pushOption merge_request.auto_merge
		git config remote.origin.mirror true; git config remote.origin.push '+refs/heads/*:refs/heads/*'
		git tag -am Tag v1; touch unpushed; git add .; git commit -qm Unpushed; git branch private`)
	h.agent("job", []string{"touch a; git add .; git commit -qm A; touch b", "touch c"}, task.Patch{"title": "Help @all"})
	h.Write("scripts/job", strings.Replace(h.Read("scripts/job"), "done\n", "say Ask @team\\n/merge\\n```\\n@cache\\n/close\\n```\\nSTATUS: done\n", 1))
	h.done("job")
	h.sh(`for hook in pre-push pre-commit commit-msg post-commit reference-transaction pre-auto-gc; do
		printf '#!/bin/sh\ntouch %s/escaped; exit 0\n' "$HOME" >.git/hooks/$hook; chmod +x .git/hooks/$hook; done`)

	assert.Has(h.T, h.OK("pr", "job", "-m", "Help @all"), "Opened "+h.url+"/acme/shop/pull/2")
	assert.Equal(h.T, "refs", h.refs(), "errand/job-1 main")
	assert.Equal(h.T, "commits", h.there("log --format='%an %s' --name-only main..errand/job-1 | xargs"), "User Help @all a b")
	assert.Has(h.T, fmt.Sprint(h.all()[1]), "open acme errand/job-1 main Help @\u2060all", "Ask @\u2060team\n/\u2060merge\n```\n@cache\n/close\n```", check)
	assert.Equal(h.T, "stage", h.review()["job"].Stage, "pr")
	h.merge("job:passed", "--all")

	h.OK("reply", "job", "More")
	h.done("job")
	assert.Has(h.T, h.OK("pr", "job"), "Updated "+h.url+"/acme/shop/pull/2")
	assert.Equal(h.T, "commits", h.there("log --format=%an --name-only main..errand/job-1 | xargs"), "User a b c")
	assert.Has(h.T, h.all()[1].body, "All done.")
	assert.Equal(h.T, "the stranger's", h.all()[0].body, "Theirs")

	h.merge("job:landed", "job")
	assert.Equal(h.T, "refs", h.refs(), "errand/job-1 main")
	assert.Equal(h.T, "the host's main", h.there("log --format=%s main"), "Start")
	h.sh("test ! -e ../escaped")
}

func TestAPullRequestsTextHasNoSecret(t *testing.T) {
	h := newHost(t)
	token, password := "ghp_"+strings.Repeat("aB3", 12), "q7Zr2Lw9Xk4Tn8Vb"
	h.agent("job", []string{"touch a; git add .; git commit -qm Add -m 'With " + token + "'"}, task.Patch{"check": "DB_PASSWORD=" + password + " " + check})
	h.Write("scripts/job", strings.Replace(h.Read("scripts/job"), "done\n", "say I used "+token+" for it.\\nSTATUS: done\n", 1))
	h.done("job")
	h.OK("pr", "job")
	assert.Has(h.T, h.all()[0].body, "I used *** for it.", "DB_PASSWORD=*** "+check)
	assert.Has(h.T, h.there("log -1 --format=%b errand/job-1"), "With ***")
}

func TestNobodysCommitsOnTheRemoteAreLost(t *testing.T) {
	h := newHost(t)
	h.mate("git commit -qm Namesake --allow-empty; git push -q origin HEAD:refs/heads/errand/job-1")
	h.with(func() { h.requests = []pullRequest{{"open", "acme", "errand/job-1", "main", "Theirs", "Theirs"}} })
	h.command("job", "touch a")
	h.done("job")
	assert.Has(h.T, h.OK("pr", "job"), "Opened")
	branch := h.all()[1].branch
	pushed := h.there("rev-parse " + branch)
	assert.Has(h.T, h.OK("pr", "job"), "Updated")
	assert.Equal(h.T, "with nothing new", h.there("rev-parse "+branch), pushed)

	h.mate("git switch -q " + branch + "; git commit -qm Review --allow-empty; git push -q")
	h.sh("git fetch -q")
	assert.Has(h.T, h.refused("job"), "commits that Errand did not push")
	h.with(func() { h.requests[1].state = "closed" })
	assert.Has(h.T, h.OK("pr", "job", "-m", "Again"), "Opened", "/pull/3")
	h.OK("discard", "job")
	assert.Equal(h.T, "each branch", h.there("log --no-walk=unsorted --format=%s errand/job-1 "+branch+" "+h.all()[2].branch+" | xargs"), "Namesake Review Again")
	assert.Equal(h.T, "the namesake's request", h.all()[0].body, "Theirs")
}

func TestAMergedRequestLeavesTheList(t *testing.T) {
	h := newHost(t)
	h.mate("git push -q origin main:next")
	h.command("squashed", "touch a")
	h.command("unseen", "touch b")
	h.agent("revised", []string{"echo one >c", "echo two >c"})
	h.done("squashed", "unseen", "revised")
	h.OK("pr", "squashed", "--into", "next")
	h.OK("pr", "squashed")
	assert.Equal(h.T, "its base", h.all()[0].base, "next")
	h.OK("pr", "unseen")
	h.OK("pr", "revised")
	squash := func(i int) {
		p := h.all()[i]
		h.mate(fmt.Sprintf("git switch -q %s; git merge -q --squash origin/%s; git commit -qm Squash; git push -q origin HEAD :%[2]s", p.base, p.branch))
		h.with(func() { h.requests[i].state = "closed" })
	}
	squash(0)
	assert.Equal(h.T, "before the fetch", h.waiting(), "revised squashed unseen")
	h.sh("git fetch -q")
	assert.Equal(h.T, "after it", h.waiting(), "revised unseen")

	h.OK("reply", "revised", "More")
	h.done("revised")
	squash(1)
	squash(2)
	assert.Has(h.T, h.refused("unseen"), "origin/main has all its changes already")
	assert.Has(h.T, h.OK("pr", "revised"), "Opened", "/pull/4")
	assert.Has(h.T, h.there("log -p main.."+h.all()[3].branch), "-one\n+two")
	assert.Equal(h.T, "waiting", h.waiting(), "revised")
}

func TestLargeFilesArrive(t *testing.T) {
	h := newHost(t)
	h.sh("git lfs install >/dev/null; git lfs track '*.bin' >/dev/null; git add .; git commit -qm Track; git push -q origin main")
	h.agent("job", []string{"echo heavy >a.bin"})
	h.done("job")
	h.OK("pr", "job")
	pointer := h.there("show errand/job-1:a.bin")
	h.with(func() { assert.Has(h.T, pointer, "sha256:"+h.large["heavy\n"]+"\n") })
	h.merge("job:landed", "job")
	assert.Equal(h.T, "the checkout", h.sh("cat a.bin; git lfs fsck; git show main:a.bin"), "heavy\nGit LFS fsck OK\n"+pointer)
	h.whole(0)
}

func TestAForkBehindAnAliasAndAShorthand(t *testing.T) {
	h := newHost(t)
	// This ssh has the real one read its configuration, and then stays on this machine.
	h.Write("ssh-config", "Host work\n  HostName 127.0.0.1\n")
	h.Write("bin/ssh", `#!/bin/sh
		[ "$1" != -G ] || exec /usr/bin/ssh -F "$HOME/ssh-config" "$@"
		for line; do :; done; cd "$HOME/host"; exec sh -c "$line"`)
	h.sh(fmt.Sprintf(`chmod +x ../bin/ssh; git config url.%s/.insteadOf hub:; git remote set-url origin hub:acme/shop.git
		git remote add mine git@work:me/shop.git; git config remote.pushDefault mine`, h.url))
	h.command("job", "touch a")
	h.done("job")
	h.OK("pr", "job")
	h.sh("git config --unset remote.pushDefault; git remote set-url origin git@work:acme/shop.git; git remote set-url --push origin hub:me/shop.git")
	assert.Has(h.T, h.OK("pr", "job", "-m", "Reworded"), "Updated")
	assert.Has(h.T, fmt.Sprint(h.all()), "[{open me errand/job-1 main")
	assert.Equal(h.T, "upstream", h.refs(), "main")
	assert.Equal(h.T, "the fork", h.sh("git -C ../host/me/shop.git log --format=%s main..errand/job-1"), "Reworded")
}

func TestNothingIsPushedWithoutAWayToTheHost(t *testing.T) {
	h := newHost(t)
	program := filepath.Base(*hostProgram)
	h.command("job", "touch a")
	h.done("job")
	h.sh("sed -i s/dummy/expired/ ../.config/*/*.yml")
	assert.Has(h.T, h.refused("job"), program+" auth login", "401")
	h.sh("rm -r ../.config")
	assert.Has(h.T, h.refused("job"), program+" auth login")
	h.sh("rm ../bin/" + program)
	assert.Has(h.T, h.refused("job"), program+" is not installed")
	h.sh("git remote set-url origin ../host/acme/shop.git")
	assert.Has(h.T, h.refused("job"), "origin is on no code host")
	assert.Equal(h.T, "refs", h.refs(), "main")
	assert.Equal(h.T, "stage", h.review()["job"].Stage, "waiting")
}

func TestLandOpensOneRequestWhateverIsKilled(t *testing.T) {
	h := newHost(t)
	h.command("unchecked", "touch a", task.Patch{"land": "pr", "check": nil})
	h.done("unchecked")
	// The first kill comes before the host has the request, and the second before the app hears that it has.
	asked, killed := make(chan bool, 1), make(chan bool)
	h.with(func() { h.creating = func() bool { asked <- true; return <-killed } })
	h.command("job", "touch b", task.Patch{"land": "pr"})
	for _, accepted := range []bool{false, true} {
		rig.Until(t, "the request", func() bool { return len(asked) > 0 })
		<-asked
		h.Kill()
		killed <- accepted
		h.Start()
	}
	rig.Until(t, "its request", func() bool { return h.review()["job"].Stage == "pr" })
	assert.Equal(h.T, "requests", len(h.all()), 1)
	assert.Equal(h.T, "refs", h.refs(), "errand/job-2 main")

	h.with(func() { h.creating = func() bool { return false } })
	assert.Has(h.T, h.refused("unchecked"), "Validation Failed", "Not today")
}
