//go:build linux

package landing

import (
	"fmt"
	"path/filepath"
	"testing"

	"errand/build/e2e/assert"
	"errand/core/task"
)

func TestASubmodulesFolderIsNeverDeleted(t *testing.T) {
	u := newUser(t)
	u.sh(`git config --global protocol.file.allow always; git init -qb main ../lib; echo 1 >../lib/version; git -C ../lib add .; git -C ../lib commit -qm One
		git submodule -q add ../lib lib; git commit -qm Lib`)
	u.command("link", "git rm -qf lib; ln -s list lib")
	u.command("remove", "git rm -qf lib")
	u.done("link", "remove")
	u.sh("echo mine >lib/notes")
	assert.Has(u.T, u.merge("link:waiting", "link"), "overwrite your uncommitted lib in")
	u.merge("remove:landed", "remove")
	u.OK("undo", "remove")
	assert.Equal(u.T, "lib", u.sh("cat lib/notes; git ls-files lib"), "mine\nlib")
}

func TestANewSubmoduleIsThereForTheCheck(t *testing.T) {
	u := newUser(t)
	u.sh(`git config --global protocol.file.allow always; git init -qb main ../lib; echo 1 >../lib/version; git -C ../lib add .; git -C ../lib commit -qm One`)
	u.command("add", "git submodule -q add ~/lib 'the lib'", task.Patch{"check": "grep 1 'the lib/version'"})
	u.done("add")
	assert.Has(u.T, u.merge("add:landed", "add", "-m", " "), "The submodule the lib", "git submodule update --init")
	assert.Has(u.T, u.sh("git log -1 --format=%s"), "git submodule")
	u.whole(0)
}

func TestAnotherFoldersCheckComesWithItsSetup(t *testing.T) {
	u := newUser(t)
	u.sh("mkdir api web; echo 1 >api/yarn.lock; touch web/page; echo deps >>.gitignore; git add .; git commit -qm Parts; cp api/yarn.lock api/deps")
	u.agent("api", []string{"echo 2 | tee deps >yarn.lock"},
		task.Patch{"workdir": filepath.Join(u.repo, "api"), "setup": "cp yarn.lock deps", "check": "grep -qx $(cat yarn.l*) deps && ! ls ../web | grep bad"})
	u.agent("web", []string{"touch bad", "mv bad good"}, task.Patch{"workdir": filepath.Join(u.repo, "web"), "check": "test -e page"})
	u.done("api", "web")
	u.merge("api:landed web:sent-back", "--all")
	u.done("web")
	u.merge("web:landed", "--all")
	u.whole(0)
}

func TestMessagesFollowConventionalCommits(t *testing.T) {
	u := newUser(t)
	u.sh(`git commit -q --amend -m 'feat: start'
		printf '#!/bin/sh\nhead -1 "$1" | grep -Eq "^(chore|fix): [a-z].*[^.]$"\n' >.git/hooks/commit-msg; chmod +x .git/hooks/commit-msg`)
	u.command("plain", "touch plain", task.Patch{"title": "Tidy the README."})
	u.command("own", "touch own; git add own; git commit -qm 'fix: open the till'")
	u.done("plain", "own")
	u.merge("own:landed plain:landed", "--all")
	assert.Equal(u.T, "log", u.sh("git log -2 --format=%s"), "fix: open the till\nchore: tidy the README")
}

func TestOddNames(t *testing.T) {
	u := newUser(t)
	const names = `latin=$(printf 'caf\351') broken=$(printf 'two\nlines'); `
	u.sh(names + `echo 1 >"$latin"; echo 1 >"$broken"; git add .; git commit -qm Names`)
	u.command("latin", names+`echo 2 >"$latin"`)
	u.command("marked", names+`printf '<<<<<<< a\n=======\n>>>>>>> b\n' >"$broken"; false`)
	u.done("latin")
	u.Wait("marked")
	assert.Equal(u.T, "applies", u.review()["latin"].Applies, true)
	u.sh(names + `echo 3 >"$latin"; git commit -qam Mine`)
	assert.Equal(u.T, "conflicts", fmt.Sprint(u.review()["latin"].Conflicts), "[caf\uFFFD]")
	assert.Has(u.T, u.merge("marked:waiting", "marked"), "conflict markers")
}

func TestAResultOutlivesAWorktreeOfABareRepository(t *testing.T) {
	u := newUser(t)
	u.sh("git clone -q --bare . ../bare.git; cd ../bare.git; git worktree add -q ../trunk main; git worktree add -qb feature ../feature")
	u.command("job", "touch job", task.Patch{"workdir": filepath.Join(u.User, "feature"), "base": "main"})
	u.done("job")
	assert.Equal(u.T, "into", u.review()["job"].Into, "main")
	u.sh("git -C ../bare.git worktree remove ../feature")
	u.merge("job:landed", "job")
	u.sh("test -e ../trunk/job")
}
